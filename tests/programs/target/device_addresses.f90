! use_device_addr and use_device_ptr give the host device addresses, which kernels take as they are.
! OFFLOAD: cpu simt
! OUTPUT: T 1 1 1 2 2 2
! OUTPUT: T 1 1 3 3
! OUTPUT: T 4 4 4
! OUTPUT: F
program main
  use iso_c_binding
  implicit none
  integer, target :: a(3)
  integer, allocatable, target :: heap(:)
  integer, pointer :: view(:)
  integer :: before(3)
  integer(8) :: host
  logical :: moved
  type(c_ptr) :: p

  a = 1
  host = loc(a)
  !$omp target data map(a)
  !$omp target data use_device_addr(a)
  moved = loc(a) /= host
  !$omp target has_device_addr(a)
  a = a + 1
  !$omp end target
  !$omp end target data
  before = a
  !$omp end target data
  print '(l1,*(1x,i0))', moved, before, a

  heap = [1, 1]
  host = loc(heap)
  !$omp target data map(heap)
  !$omp target data use_device_addr(heap)
  moved = loc(heap) /= host
  !$omp target has_device_addr(heap)
  heap(:) = heap + size(heap)
  !$omp end target
  !$omp end target data
  before(1:2) = heap
  !$omp end target data
  print '(l1,*(1x,i0))', moved, before(1:2), heap

  p = c_loc(a)
  !$omp target data map(a) use_device_ptr(p)
  moved = transfer(p, host) /= loc(a)
  !$omp target is_device_ptr(p)
  block
    integer, pointer :: data(:)
    call c_f_pointer(p, data, [3])
    data = 2 * data
  end block
  !$omp end target
  !$omp end target data
  print '(l1,*(1x,i0))', moved, a

  ! What is not mapped keeps its address.
  !$omp target data use_device_ptr(p)
  print '(l1)', transfer(p, host) /= loc(a)
  !$omp end target data
end program
