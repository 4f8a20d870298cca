! What the device runtime gives a kernel: OpenMP's queries, math, and array assignment.
! KERNELS: generic generic generic
module formulas
  implicit none
contains
  subroutine evaluate(x, z, k, reals, doubles, singles)
    !$omp declare target
    real(8), intent(in) :: x
    complex(8), intent(in) :: z
    integer, intent(in) :: k
    real(8), intent(out) :: reals(16)
    complex(8), intent(out) :: doubles(19)
    complex(4), intent(out) :: singles(6)
    complex(4) :: c
    reals = [sin(x), real(cos(real(x)), 8), exp(x), log(abs(x)), abs(x)**x, x**k, atan2(x, 2d0), &
             tanh(x), erf(x), gamma(abs(x)), modulo(x, 0.3d0), mod(1d9 * x, 0.7d0), &
             real(nint(x), 8), scale(x, k), hypot(x, 2d0), abs(z)]
    doubles = [z / (z + 1), 1 / z, exp(z), log(z), sqrt(z), z**z, z**k, z**(-k), sin(z), cos(z), &
               tan(z), sinh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)]
    c = cmplx(z, kind=4)
    singles = [c / (c + 1), exp(c), sqrt(c), c**c, c**k, cmplx(abs(c), 0)]
  end subroutine
end module

program main
  use omp_lib
  use formulas
  implicit none
  real(8) :: x(4), reals(16, 4), hostReals(16)
  complex(8) :: z(4), doubles(19, 4), hostDoubles(19)
  complex(4) :: singles(6, 4), hostSingles(6)
  integer :: i, k, outside(8), inside(8), nested(6), wrong
  integer, allocatable :: list(:)

  ! OUTPUT: outside 0 1 0 3 2 40 0 1
  ! OUTPUT: inside 6 7 1 1 1 7 6 2
  ! OUTPUT: nested 0 1 2 1 6 -1
  !$omp target teams num_teams(3) thread_limit(40) map(from: outside, inside, nested)
  !$omp distribute
  do i = 0, 2
    if (i == 2) then
      outside(1) = omp_get_thread_num()
      outside(2) = omp_get_num_threads()
      outside(3) = omp_get_level()
      outside(4) = omp_get_num_teams()
      outside(5) = omp_get_team_num()
      outside(6) = omp_get_max_threads()
      outside(7) = merge(1, 0, omp_is_initial_device())
      outside(8) = merge(1, 0, omp_get_device_num() /= omp_get_initial_device())
      call omp_set_num_threads(7)
      !$omp flush
      !$omp parallel
      if (omp_get_thread_num() == 6) then
        inside = [omp_get_thread_num(), omp_get_num_threads(), omp_get_level(), &
                  omp_get_active_level(), merge(1, 0, omp_in_parallel()), omp_get_team_size(1), &
                  omp_get_ancestor_thread_num(1), omp_get_team_num()]
        !$omp parallel
        nested = [omp_get_thread_num(), omp_get_num_threads(), omp_get_level(), &
                  omp_get_active_level(), omp_get_ancestor_thread_num(1), omp_get_team_size(3)]
        !$omp end parallel
      end if
      !$omp end parallel
    end if
  end do
  !$omp end target teams
  print '(a,*(1x,i0))', 'outside', outside
  print '(a,*(1x,i0))', 'inside', inside
  print '(a,*(1x,i0))', 'nested', nested

  ! The host's library is the reference, in each quadrant.
  ! OUTPUT: math 0
  x = [0.4d0, -1.7d0, 2.5d0, -0.05d0]
  z = [(0.3d0, 0.8d0), (-2.5d0, 0.1d0), (-0.6d0, -1.9d0), (3d0, -0.02d0)]
  k = 5 + command_argument_count()
  !$omp target map(from: reals, doubles, singles)
  do i = 1, 4
    call evaluate(x(i), z(i), k, reals(:, i), doubles(:, i), singles(:, i))
  end do
  !$omp end target
  wrong = 0
  do i = 1, 4
    call evaluate(x(i), z(i), k, hostReals, hostDoubles, hostSingles)
    wrong = wrong + count(.not. abs(reals(:, i) - hostReals) <= 1d-6 * abs(hostReals))
    wrong = wrong + count(.not. abs(doubles(:, i) - hostDoubles) <= 1d-13 * abs(hostDoubles))
    wrong = wrong + count(.not. abs(singles(:, i) - hostSingles) <= 1e-5 * abs(hostSingles))
  end do
  print '(a,*(1x,i0))', 'math', wrong

  ! OUTPUT: assign 10 8 6 4 2
  list = [1, 2, 3, 4, 5]
  !$omp target map(tofrom: list)
  list = 2 * list(5:1:-1)
  !$omp end target
  print '(a,*(1x,i0))', 'assign', list
end program
