! The device memory routines link and work with or without a device.
! OUTPUT: 0 0 1 2 3 4
program main
  use iso_c_binding
  use omp_lib
  implicit none
  integer(c_size_t), parameter :: bytes = 16, start = 0
  integer, target :: sent(4) = [1, 2, 3, 4], received(4) = 0
  integer :: device, host, there, back
  type(c_ptr) :: block

  device = omp_get_default_device()
  host = omp_get_initial_device()
  block = omp_target_alloc(bytes, device)
  there = omp_target_memcpy(block, c_loc(sent), bytes, start, start, device, host)
  back = omp_target_memcpy(c_loc(received), block, bytes, start, start, host, device)
  call omp_target_free(block, device)
  print '(*(i0,1x))', there, back, received
end program
