! Firstprivate arrays of records and of strings, which a GPU copies without flang's runtime.
program main
  implicit none
  type item
    integer :: count = 7
    real :: rest(5)
  end type
  type(item) :: fixed(3, 2)
  type(item), allocatable :: list(:), one
  character(3) :: names(2)
  integer :: seen(4), i

  fixed%count = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  list = fixed(:, 2)
  one = fixed(2, 1)
  names = ['abc', 'def']
  !$omp target firstprivate(fixed, list, one, names)
  seen = [fixed(3, 2)%count, list(2)%count, one%count, ichar(names(2)(3:3))]
  fixed(3, 2)%count = 0
  list(2)%count = 0
  one%count = 0
  !$omp end target
  print '(*(i0,1x))', seen, fixed(3, 2)%count, list(2)%count, one%count ! OUTPUT: 6 5 2 102 6 5 2

  call spread_out(fixed(3:1:-2, :))
  print '(*(i0,1x))', seen ! OUTPUT: 61 41 61 41
contains
  subroutine spread_out(part)
    type(item) :: part(:, :)
    !$omp target teams distribute parallel do firstprivate(part, list, fixed)
    do i = 1, 4
      seen(i) = 10 * part(2 - mod(i, 2), 2)%count + list(2)%count - fixed(1, 2)%count
    end do
  end subroutine
end
