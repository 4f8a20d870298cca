! Components of records: updates of their data, records that are not there, and constants.
module m
  implicit none
  character(*), parameter :: form = '(*(g0,1x))'
  type inner
    integer :: n
    integer, allocatable :: v(:)
    integer, pointer :: p(:, :) => null()
  end type
  type outer
    real(8) :: first
    type(inner) :: fixed
    type(inner), allocatable :: heap
  end type
contains
  integer function total(r)
    type(outer), optional :: r
    !$omp target map(from: total)
    total = -1
    if (present(r)) total = sum(r%fixed%v)
    !$omp end target
  end function

  integer function listed(r)
    type(outer), optional :: r
    !$omp target data map(to: r%heap%v, r%first)
    !$omp target map(from: listed) map(to: r%heap%v)
    listed = -1
    if (present(r)) then
      if (allocated(r%heap)) listed = sum(r%heap%v)
    end if
    !$omp end target
    !$omp end target data
  end function

  integer function reads(values, text)
    integer :: values(3)
    character(*) :: text
    !$omp target map(from: reads)
    reads = sum(values) + ichar(text(1:1))
    !$omp end target
  end function

  subroutine shout(text, wide)
    character(*) :: text
    character(2, 4), optional :: wide
    !$omp target
    text(1:1) = 'X'
    if (present(wide)) wide = 4_'YZ'
    !$omp end target
  end subroutine
end module

program main
  use m
  implicit none
  type(outer) :: r
  type(inner), allocatable :: q(:)
  integer, target :: grid(4, 6)
  character(3) :: word = 'abc'
  character(2, 4) :: wide = 4_'ab'

  r%fixed%v = [1, 2]
  print form, total(), total(r), listed(), listed(r) ! OUTPUT: -1 3 -1 -1
  allocate (r%heap)
  r%heap%v = [3, 4]
  print form, listed(r) ! OUTPUT: 7

  grid = 1
  r%fixed%p => grid(2:3, :)
  !$omp target data map(to: r, r%fixed%v, r%fixed%p, r%heap, r%heap%v)
  r%heap%v(2) = 40
  !$omp target update to(r%heap%v(2:2))
  !$omp target map(r%fixed%v, r%fixed%p, r%heap%v)
  r%fixed%v(:) = r%heap%v
  r%fixed%p = 2
  !$omp end target
  !$omp target update from(r%fixed%v, r%fixed%p)
  !$omp end target data
  print form, r%fixed%v, sum(grid) ! OUTPUT: 3 40 36

  allocate (q(3))
  q(1)%v = [1]
  q(3)%v = [3, 3]
  !$omp target enter data map(to: q)
  !$omp target map(q(1)%v, q(3)%v)
  q(3)%v(:) = q(3)%v + q(1)%v(1)
  q(1)%v(1) = 9
  !$omp end target
  !$omp target update from(q(1)%v, q(3)%v)
  !$omp target exit data map(delete: q)
  print form, q(1)%v, q(3)%v ! OUTPUT: 9 4 4

  call shout(word)
  call shout(word(3:), wide)
  print form, reads([1, 2, 3], 'A'), word, wide == 4_'YZ' ! OUTPUT: 71 XbX T
end program
