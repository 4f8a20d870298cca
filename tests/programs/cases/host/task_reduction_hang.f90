! A task that passes on its copy of an array reduction does not wait for its child.
program p
  use omp_lib
  integer :: a(2)
  integer(omp_event_handle_kind) :: e
  integer :: d
  a = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp taskgroup task_reduction(+: a)
  !$omp task in_reduction(+: a) shared(e) depend(out: d)
  !$omp task in_reduction(+: a) detach(e)
  a = a + 1
  !$omp end task
  !$omp end task
  !$omp task shared(e) depend(in: d)
  call omp_fulfill_event(e)
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  print '(i0)', sum(a)
end program
