! Sections of any rank move their own elements and no others.
! OFFLOAD: cpu simt
! OUTPUT: line 0 1 1 1 0 0
! OUTPUT: columns 0 0 0 1 1 1 1 1 1 0 0 0
! OUTPUT: element 0 0 0 0 0 0 0 1 0 0 0 0
! OUTPUT: cube 0 0 0 0 0 0 1 1 0 0 0 0
! OUTPUT: block 0 0 0 0 1 1 0 1 1 0 0 0
! OUTPUT: allocated block 0 0 0 1 1 0 1 1 0 0 0 0
! OUTPUT: strides 0 0 0 1 0 1 0 0 0 1 0 1
! OUTPUT: assumed size 0 0 0 1 1 1 0 0 0 0 0 0
! OUTPUT: gaps 1 7 1 7 1 7
! OUTPUT: aaa xxb xxc ddd
! OUTPUT: empty 0 3
! OUTPUT: absent 1 5
program main
  implicit none
  integer :: line(-2:3), plane(3, 4), cube(2, 2, 3), n, k, count
  integer, allocatable :: heap(:, :), none(:), empty(:)
  character(3) :: words(4)

  line = 0
  !$omp target map(from: line(-1:1))
  line(-1:1) = 1
  !$omp end target
  call show('line', line)

  plane = 0
  !$omp target map(from: plane(:, 2:3))
  plane(:, 2:3) = 1
  !$omp end target
  call show('columns', [plane])

  plane = 0
  !$omp target map(from: plane(2, 3))
  plane(2, 3) = 1
  !$omp end target
  call show('element', [plane])

  cube = 0
  !$omp target map(from: cube(:, 2:2, 2:2))
  cube(:, 2, 2) = 1
  !$omp end target
  call show('cube', [cube])

  ! An update need not be contiguous.
  plane = 1
  allocate (heap(0:2, 4), source=1)
  !$omp target data map(to: plane, heap)
  plane = 0
  heap = 0
  !$omp target update from(plane(2:3, 2:3), heap(0:1, 2:3))
  !$omp end target data
  call show('block', [plane])
  call show('allocated block', [heap])

  plane = 1
  !$omp target data map(to: plane)
  plane = 0
  !$omp target update from(plane(1:3:2, 4:1:-2))
  !$omp end target data
  call show('strides', [plane])

  plane = 0
  call fill(plane, 2)
  call show('assumed size', [plane])

  line = 7
  call set(line(::2))
  call show('gaps', line)

  words = ['aaa', 'bbb', 'ccc', 'ddd']
  !$omp target map(tofrom: words(2:3))
  do k = 2, 3
    words(k)(1:2) = 'xx'
  end do
  !$omp end target
  print '(*(a,1x))', words

  n = command_argument_count()
  allocate (empty(n))
  line = 0
  !$omp target map(tofrom: line(1:n), none, empty) map(from: count)
  count = size(empty)
  if (.not. allocated(none)) count = count + 1
  if (allocated(empty)) count = count + 2
  !$omp end target
  call show('empty', [sum(line), count])

  line = 5
  call show('absent', [first(), first(line)])
contains
  subroutine show(what, values)
    character(*), intent(in) :: what
    integer, intent(in) :: values(:)
    print '(a,*(1x,i0))', what, values
  end subroutine
  subroutine fill(v, column)
    integer :: v(3, *), column
    !$omp target map(from: v(:, column:column))
    v(:, column) = 1
    !$omp end target
  end subroutine
  subroutine set(v)
    integer :: v(:)
    !$omp target map(from: v)
    v = 1
    !$omp end target
  end subroutine
  integer function first(v)
    integer, optional :: v(6)
    logical :: given
    given = present(v)
    !$omp target map(to: v) map(from: first)
    first = 1
    if (given) first = v(1)
    !$omp end target
  end function
end program
