! A variable of a block inside a parallel region is firstprivate in a task.
program p
  integer :: i, r(100)
  r = 0
  !$omp parallel num_threads(2)
  !$omp single
  do i = 1, 100
    block
      integer :: t     ! private here, so firstprivate in the task
      t = i
      !$omp task
      r(t) = t
      !$omp end task
    end block
  end do
  !$omp end single
  !$omp end parallel
  print '(i0)', sum(r)
end
