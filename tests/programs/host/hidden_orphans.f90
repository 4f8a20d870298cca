! A league calls procedures through pointers. Their parallel regions get the team's threads, and
! their other constructs a team of one.
! THREADS: 4
module procedures
  use omp_lib
  implicit none
contains
  subroutine fork(n)
    integer :: n
    !$omp parallel
    !$omp masked
    n = 100 * omp_get_num_threads() + 10 * omp_get_level() + omp_get_thread_limit()
    !$omp end masked
    !$omp end parallel
  end subroutine

  subroutine orphans(n)
    integer :: n, i, copied
    n = omp_get_num_threads()
    !$omp do schedule(dynamic) ordered
    do i = 1, 4
      !$omp ordered
      n = n + 10
      !$omp end ordered
    end do
    !$omp barrier
    !$omp single
    copied = 100
    !$omp end single copyprivate(copied)
    n = n + copied
    !$omp sections
    n = n + 1000
    !$omp section
    n = n + 1000
    !$omp end sections
    !$omp taskgroup task_reduction(+: n)
    !$omp task in_reduction(+: n)
    n = n + 10000
    !$omp end task
    !$omp end taskgroup
    !$omp task shared(n)
    n = n + 100000
    !$omp end task
    !$omp taskwait
  end subroutine

  subroutine detached(n)
    integer :: n
    integer(omp_event_handle_kind) :: event
    !$omp task detach(event) shared(n)
    n = 5
    !$omp end task
    call omp_fulfill_event(event)
    !$omp taskwait
  end subroutine

  subroutine league(teams, first, second)
    integer :: teams, i, a(2), b(2)
    procedure(fork) :: first, second
    !$omp teams distribute num_teams(teams) thread_limit(3)
    do i = 1, 2
      call first(a(i))
      call second(b(i))
    end do
    print '(*(i0,1x))', a, b
  end subroutine
end module

program main
  use procedures
  call league(1, orphans, fork)  ! OUTPUT: 112141 112141 313 313
  call league(2, orphans, fork)  ! OUTPUT: 112141 112141 313 313
  call league(2, fork, detached) ! OUTPUT: 313 313 5 5
  call league(2, fork, orphans)  ! OUTPUT: 313 313 112141 112141
  print '(i0,1x,l1)', omp_get_level(), omp_get_thread_limit() > 3 ! OUTPUT: 0 T
end program
