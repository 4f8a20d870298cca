! A region that falls back to the host is in no team, and deferred regions still run after it.
! THREADS: 4
! OUTPUT: 0 0 2 1
! OUTPUT: 0 0 2 1
! OUTPUT: 0 0 2 1
! OUTPUT: 0 0 2 1
! OUTPUT: 5
program main
  use omp_lib
  implicit none
  integer :: seen(4, 4), own(4), i
  !$omp parallel do num_threads(2)
  do i = 1, 4
    call look(seen(:, i), i < 0)
  end do
  print '(4(i0,1x))', seen
  !$omp target nowait map(from: own)
  own(1) = 5
  !$omp end target
  !$omp taskwait
  print '(i0)', own(1)
contains
  subroutine look(own, offload)
    integer :: own(4)
    logical :: offload
    !$omp target if(offload) map(from: own)
    own(1) = omp_get_level()
    own(2) = omp_get_active_level()
    !$omp parallel num_threads(2)
    !$omp masked
    own(3) = omp_get_num_threads()
    own(4) = omp_get_level()
    !$omp end masked
    !$omp end parallel
    !$omp end target
  end subroutine
end program
