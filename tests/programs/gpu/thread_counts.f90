! A region gets the threads that `num_threads` asks for, wherever the number comes from.
module asks
  use omp_lib
  implicit none
  type settings
    real :: scale
    integer :: threads
  end type
contains
  subroutine fork(wanted, got)
    !$omp declare target
    integer :: wanted, got
    !$omp parallel num_threads(wanted)
    if (omp_get_thread_num() == 0) got = omp_get_num_threads()
    !$omp end parallel
  end subroutine
end module

program main
  use asks
  implicit none
  integer :: n, got(2), i
  type(settings) :: given

  n = 512
  !$omp target map(n, got)
  !$omp parallel num_threads(n)
  if (omp_get_thread_num() == 0) got = [omp_get_num_threads(), omp_get_thread_limit()]
  !$omp end parallel
  !$omp end target
  print '(i0,1x,i0)', got ! OUTPUT: 512 512

  ! The device's copy counts, not the host's.
  given = settings(1, 200)
  !$omp target data map(to: given)
  given%threads = 3
  !$omp target map(got)
  !$omp parallel num_threads(given%threads)
  if (omp_get_thread_num() == 0) got = [omp_get_num_threads(), omp_get_thread_limit()]
  !$omp end parallel
  !$omp end target
  !$omp end target data
  print '(i0,1x,i0)', got ! OUTPUT: 200 200

  ! The kernel computes the number.
  n = 150
  !$omp target map(n, got)
  n = 2 * n
  !$omp parallel num_threads(n)
  if (omp_get_thread_num() == 0) got(1) = omp_get_num_threads()
  !$omp end parallel
  call fork(n + 1, got(2))
  !$omp end target
  print '(i0,1x,i0)', got ! OUTPUT: 300 301

  ! Two regions under a distributed loop.
  n = 160
  !$omp target teams distribute map(got)
  do i = 1, 1
    !$omp parallel num_threads(5)
    if (omp_get_thread_num() == 0) got(1) = omp_get_num_threads()
    !$omp end parallel
    !$omp parallel num_threads(n)
    if (omp_get_thread_num() == 0) got(2) = omp_get_num_threads()
    !$omp end parallel
  end do
  print '(i0,1x,i0)', got ! OUTPUT: 5 160
end program
