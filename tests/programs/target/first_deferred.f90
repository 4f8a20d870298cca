! The program's first deferred region is reached while other threads start teams of their own.
! THREADS: 4
! OUTPUT: 8
program main
  use omp_lib
  implicit none
  integer :: total, i
  total = 0
  call omp_set_max_active_levels(2)
  !$omp parallel num_threads(2)
  !$omp parallel num_threads(2)
  call count
  !$omp end parallel
  !$omp end parallel
  !$omp teams distribute parallel do num_teams(2) thread_limit(2)
  do i = 1, 4
    call count
  end do
  print '(i0)', total
contains
  subroutine count
    integer :: one(1)
    !$omp target nowait map(from: one)
    one(1) = 1
    !$omp end target
    !$omp taskwait
    !$omp atomic
    total = total + one(1)
  end subroutine
end program
