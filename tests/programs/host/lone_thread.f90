! After a detached task, a team of one passes each kind of barrier, also once it has started other
! teams, and so does a later team of one that has had no such task.
! ENV: OMP_CANCELLATION=true
! THREADS: 1 4
module steps
  use omp_lib
  integer :: total = 0
contains
  subroutine fork(threads)
    integer :: threads
    !$omp parallel num_threads(threads)
    !$omp masked
    total = total + 1
    !$omp end masked
    !$omp end parallel
  end subroutine

  subroutine each_barrier(threads)
    integer :: threads, i, copied
    integer(omp_event_handle_kind) :: event
    !$omp task detach(event)
    total = total + 100
    !$omp end task
    call omp_fulfill_event(event)
    !$omp barrier
    call fork(threads)
    !$omp do
    do i = 1, 2
      total = total + 10
    end do
    call fork(threads)
    !$omp single
    copied = 1000
    !$omp end single copyprivate(copied)
    total = total + copied
    call fork(threads)
    !$omp do
    do i = 1, 2
      !$omp cancel do
      total = -1
    end do
    call fork(threads)
    !$omp barrier
  end subroutine
end module

program main
  use steps
  integer :: threads
  do threads = 1, 2
    call each_barrier(threads)
    !$omp parallel num_threads(1)
    call each_barrier(threads)
    !$omp parallel num_threads(1)
    call each_barrier(threads)
    !$omp end parallel
    !$omp barrier
    !$omp end parallel
  end do
  print '(i0)', total ! OUTPUT: 6744
  !$omp parallel num_threads(1)
  !$omp parallel num_threads(2)
  !$omp masked
  total = 7
  !$omp end masked
  !$omp end parallel
  !$omp barrier
  !$omp end parallel
  print '(i0)', total ! OUTPUT: 7
end program
