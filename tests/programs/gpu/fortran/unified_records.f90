! With unified memory no descriptor is sent to the device, so all point to the host's types.
! EMULATOR-ONLY: a GPU may lack unified memory
! KERNEL-MODE: auto
! OUTPUT: 3 2 1 T
program main
  implicit none
  !$omp requires unified_shared_memory
  type point
    integer :: k
  end type
  type(point), allocatable :: a(:), b(:)
  class(point), allocatable :: any
  logical :: same
  a = [point(1), point(2), point(3)]
  b = a
  any = a(1)
  !$omp target map(from: same)
  b = a(3:1:-1)
  same = same_type_as(any, a)
  print '(3(i0, 1x), l1)', b, same
  !$omp end target
end program
