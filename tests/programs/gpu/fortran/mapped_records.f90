! Statements on variables that the host has made. Their descriptors point to the host's descriptions
! of types, and the kernel must not free their storage.
! OFFLOAD: cpu simt
! THREADS: 2
module shapes
  implicit none
  type point
    integer :: k = -1
    real :: x
  end type
  type path
    character(4) :: name = 'none'
    type(point), allocatable :: points(:)
  end type
  type, extends(point) :: pixel
    integer :: colour
  end type
contains
  subroutine reverse(a)
    type(point) :: a(:)
    !$omp target map(a)
    a = a(size(a):1:-1)
    !$omp end target
  end subroutine
end module

program main
  use shapes
  implicit none
  type(point) :: fixed(4), source(4)
  type(point), allocatable :: a(:), b(:)
  type(path) :: route
  class(point), allocatable :: any
  character(8) :: long(2)
  character(4) :: short(2)
  real :: v(4)
  integer :: i, sums(64)

  source = [(point(i, 2.0), i = 1, 4)]
  short = 'ab'
  v = [1, 3, 0, 2]
  !$omp target map(from: fixed, long) map(to: source, short) map(v)
  fixed = source
  long = short
  v(1:3) = pack(v, v > 0)
  !$omp end target
  print '(i0, 3a, *(1x, f3.1))', sum(fixed%k), ' [', long(2), ']', v ! OUTPUT: 10 [ab      ] 1.0 3.0 2.0 2.0

  allocate (a(4))
  b = source
  !$omp target map(a, b)
  a = b
  b(:2) = pack(a, a%k > 2)
  !$omp end target
  call reverse(a)
  print '(*(i0, :, 1x))', a%k, b%k ! OUTPUT: 4 3 2 1 3 4 3 4

  route%points = source(:3)
  any = pixel(5, 0, 6)
  !$omp target teams distribute parallel do map(to: route, any) map(from: sums)
  do i = 1, 64
    block
      type(path) :: own
      class(point), allocatable :: copy
      own = route
      own%points = [own%points, point(i, 0)]
      copy = any
      sums(i) = sum(own%points%k)
      select type (copy)
      class is (pixel)
        sums(i) = sums(i) + 100 * copy%colour
      end select
    end block
  end do
  print '(l1)', all(sums == [(606 + i, i = 1, 64)]) ! OUTPUT: T
end program
