! An untied task that is not deferred waits for tasks of its own.
! OUTPUT: 8
program p
  implicit none
  integer :: total, i
  total = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task untied if(.false.) shared(total)
  do i = 1, 8
    !$omp task shared(total)
    !$omp atomic
    total = total + 1
    !$omp end task
  end do
  !$omp taskwait
  !$omp end task
  !$omp end single
  !$omp end parallel
  print '(i0)', total
end program
