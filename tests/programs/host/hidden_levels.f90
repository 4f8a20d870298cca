! Procedures that a league calls see their true place: in its teams, in their orphaned constructs,
! and in parallel regions inside and after those.
! THREADS: 4
module procedures
  use omp_lib
  implicit none
contains
  ! The digits are the team, the teams, the level, the active level, the threads, the size of the
  ! first level, the ancestor there, and the thread limit.
  integer function place()
    integer :: digits(8), i
    digits = [omp_get_team_num() + 1, omp_get_num_teams(), omp_get_level(), omp_get_active_level(), &
              omp_get_num_threads(), omp_get_team_size(1) + 1, omp_get_ancestor_thread_num(1) + 1, &
              omp_get_thread_limit()]
    place = sum(digits * [(10**(8 - i), i = 1, 8)])
  end function

  subroutine fork(n)
    integer :: n
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) n = place()
    !$omp end parallel
  end subroutine

  subroutine visit(n)
    integer :: n(5), i
    integer(omp_event_handle_kind) :: event
    n(1) = place()
    !$omp do schedule(dynamic)
    do i = 1, 1
      n(2) = place()
      call fork(n(3))
    end do
    !$omp task shared(n) detach(event)
    call fork(n(4))
    !$omp end task
    call omp_fulfill_event(event)
    !$omp barrier
    call fork(n(5))
  end subroutine

  subroutine league(teams, each)
    integer :: teams, i, n(5, teams)
    procedure(visit) :: each
    !$omp teams distribute num_teams(teams) thread_limit(4)
    do i = 1, teams
      call each(n(:, i))
    end do
    print '(5(i0,1x))', n
  end subroutine

  ! A region of one thread is not active, whatever threads its team has in reserve.
  subroutine inactive()
    integer :: i, n(2)
    logical :: active(2)
    !$omp teams distribute num_teams(2) thread_limit(4)
    do i = 1, 2
      !$omp parallel num_threads(i)
      !$omp masked
      n(i) = omp_get_active_level()
      active(i) = omp_in_parallel()
      !$omp end masked
      !$omp end parallel
    end do
    print '(2(i0,1x),2l1)', n, active
  end subroutine
end module

program main
  use procedures
  call league(2, visit) ! OUTPUT: 12001004 12001004 12112324 12112324 12112324
                        ! OUTPUT: 22001004 22001004 22112324 22112324 22112324
  call league(1, visit) ! OUTPUT: 11001004 11001004 11112324 11112324 11112324
  call inactive()       ! OUTPUT: 0 1 FT
  call omp_set_max_active_levels(2)
  call league(1, visit) ! OUTPUT: 11001004 11001004 11112324 11112324 11112324
  print '(i0,1x,l1)', omp_get_level(), omp_get_thread_limit() > 4 ! OUTPUT: 0 T
end program
