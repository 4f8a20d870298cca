! Several teams of several threads run, and each loop shape computes the same.
! ENV: KMP_TEAMS_THREAD_LIMIT=64
! OUTPUT: 3 2 1 1 1 1 1 1
! OUTPUT: 5050 5050 100 385
! OUTPUT: 4000000
! OUTPUT: 2
! OUTPUT: 10 10 10 10
program main
  use omp_lib
  implicit none
  integer :: ran(0:1, 0:2), teams, threads, i, j, total, other, most, squares(10), rows(4)
  integer :: cells(1000000, 4)

  ran = 0
  !$omp target teams num_teams(3) thread_limit(2) map(ran) map(from: teams, threads)
  !$omp parallel num_threads(2)
  ran(omp_get_thread_num(), omp_get_team_num()) = 1
  if (omp_get_thread_num() + omp_get_team_num() == 0) then
    teams = omp_get_num_teams()
    threads = omp_get_num_threads()
  end if
  !$omp end parallel
  !$omp end target teams
  print '(*(i0,1x))', teams, threads, ran

  total = 0
  other = 0
  most = 0
  !$omp target teams distribute parallel do num_teams(3) reduction(+: total) reduction(max: most)
  do i = 1, 100
    total = total + i
    most = max(most, i)
  end do
  !$omp target teams distribute num_teams(4) map(to: other) reduction(+: other)
  do i = 100, 1, -1
    other = other + i
  end do
  !$omp target parallel do simd map(from: squares)
  do i = 1, 10
    squares(i) = i * i
  end do
  print '(*(i0,1x))', total, other, most, sum(squares)

  ! flang leaves j to the whole region, so each team needs a copy of it.
  cells = 0
  !$omp target teams distribute num_teams(4)
  do i = 1, 4
    do j = 1, 1000000
      call bump(cells(:, i), j)
    end do
  end do
  print '(i0)', count(cells == 1)

  !$omp target thread_limit(2) map(from: threads)
  !$omp parallel num_threads(4)
  !$omp single
  threads = omp_get_num_threads()
  !$omp end single
  !$omp end parallel
  !$omp end target
  print '(i0)', threads

  ! A region does not belong to the team that encounters it.
  rows = 0
  !$omp parallel do num_threads(4)
  do i = 1, 4
    !$omp target map(rows(i:i))
    call share(rows(i))
    !$omp end target
  end do
  print '(*(i0,1x))', rows
contains
  subroutine bump(column, k)
    integer, intent(inout) :: column(*)
    integer, volatile :: k
    column(k) = column(k) + 1
  end subroutine
  subroutine share(total)
    integer, intent(inout) :: total
    integer :: k
    !$omp do
    do k = 1, 4
      total = total + k + omp_get_thread_num()
    end do
  end subroutine
end program
