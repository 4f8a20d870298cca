! The clauses of `teams` may depend on array bounds, elements and components, which for a GPU the
! host reads before the launch.
! OUTPUT: 3 1 3 1 3 1
program main
  use omp_lib
  implicit none
  type :: settings
    integer :: padding, wide
  end type
  integer :: a(8)

  a = 0
  print '(*(i0,1x))', by_size(a), by_size(a(1:2)), by_element([0, 1]), by_element([1, 0]), &
    by_component(settings(0, 1)), by_component(settings(1, 0))
contains
  integer function by_size(v) result(teams)
    integer :: v(:)
    !$omp target teams num_teams(3) if(teams: size(v) > 4) map(from: teams)
    if (omp_get_team_num() == 0) teams = omp_get_num_teams() + v(1)
    !$omp end target teams
  end function
  integer function by_element(v) result(teams)
    integer :: v(2)
    !$omp target teams num_teams(3) if(teams: v(2) > 0) map(to: v) map(from: teams)
    if (omp_get_team_num() == 0) teams = omp_get_num_teams()
    !$omp end target teams
  end function
  integer function by_component(s) result(teams)
    type(settings) :: s
    !$omp target teams num_teams(3) if(teams: s%wide > 0) map(to: s) map(from: teams)
    if (omp_get_team_num() == 0) teams = omp_get_num_teams()
    !$omp end target teams
  end function
end program
