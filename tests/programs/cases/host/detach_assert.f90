! A team of one passes barriers after a detached task and a nested region.
program p
  use omp_lib
  implicit none
  integer(omp_event_handle_kind) :: e
  integer :: s
  s = 0
  !$omp parallel num_threads(1)
  !$omp task detach(e) shared(s)
  s = s + 1
  !$omp end task
  call omp_fulfill_event(e)
  !$omp barrier
  !$omp parallel num_threads(2)
  !$omp barrier
  !$omp end parallel
  !$omp barrier
  !$omp end parallel
  print '(i0)', s
end program
