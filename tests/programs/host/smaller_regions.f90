! A league's teams run regions of changing size that have tasks. The threads that one region leaves
! out must not disturb its barriers.
! THREADS: 4
! ENV: OMP_MAX_ACTIVE_LEVELS=2
! OUTPUT: 9600
program p
  implicit none
  integer :: round, k, i, total
  total = 0
  do round = 1, 100
    !$omp teams num_teams(2) thread_limit(3) private(k)
    do k = 1, 4
      !$omp parallel num_threads(1 + mod(round + 2 * k, 3))
      !$omp do
      do i = 1, 6
        !$omp task shared(total)
        !$omp atomic
        total = total + 1
        !$omp end task
      end do
      !$omp do
      do i = 1, 6
        !$omp task shared(total)
        !$omp atomic
        total = total + 1
        !$omp end task
      end do
      !$omp end parallel
    end do
    !$omp end teams
  end do
  print '(i0)', total
end program
