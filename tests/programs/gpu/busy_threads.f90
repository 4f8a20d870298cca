! Whatever its schedule, the composite runs each iteration once, and gives every thread of every team
! some. Each line has the number of idle threads, and of iterations that did not run once.
module record
  use omp_lib
  implicit none
  integer, parameter :: n = 4096
  ! For each iteration: how often it ran, the thread's number in the league, and the league's size.
  integer :: seen(3, n) = 0
contains
  subroutine note(entry)
    !$omp declare target
    integer :: entry(3)
    entry(1) = entry(1) + 1
    entry(2) = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num()
    entry(3) = omp_get_num_teams() * omp_get_num_threads()
  end subroutine

  subroutine report(name)
    character(*) :: name
    logical :: idle(0:seen(3, 1) - 1)
    integer :: i
    idle = .true.
    do i = 1, n
      idle(seen(2, i)) = .false.
    end do
    print '(a,2(1x,i0))', name, count(idle), count(seen(1, :) /= 1)
    seen = 0
  end subroutine
end module

program main
  use record
  implicit none
  integer :: i, j

  !$omp target teams distribute parallel do
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('none') ! OUTPUT: none 0 0

  !$omp target teams distribute parallel do schedule(static)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(static)') ! OUTPUT: schedule(static) 0 0

  !$omp target teams distribute parallel do schedule(static, 1)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(static, 1)') ! OUTPUT: schedule(static, 1) 0 0

  !$omp target teams distribute parallel do schedule(static, 4)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(static, 4)') ! OUTPUT: schedule(static, 4) 0 0

  !$omp target teams distribute parallel do schedule(dynamic)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(dynamic)') ! OUTPUT: schedule(dynamic) 0 0

  !$omp target teams distribute parallel do schedule(dynamic, 3)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(dynamic, 3)') ! OUTPUT: schedule(dynamic, 3) 0 0

  !$omp target teams distribute parallel do schedule(guided)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(guided)') ! OUTPUT: schedule(guided) 0 0

  !$omp target teams distribute parallel do schedule(runtime)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(runtime)') ! OUTPUT: schedule(runtime) 0 0

  !$omp target teams distribute parallel do schedule(auto)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('schedule(auto)') ! OUTPUT: schedule(auto) 0 0

  !$omp target teams distribute parallel do dist_schedule(static)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('dist_schedule(static)') ! OUTPUT: dist_schedule(static) 0 0

  !$omp target teams distribute parallel do dist_schedule(static, 256) schedule(static, 2)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('both') ! OUTPUT: both 0 0

  !$omp target teams distribute parallel do dist_schedule(static, 512) schedule(dynamic)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('both') ! OUTPUT: both 0 0

  !$omp target teams distribute parallel do simd schedule(simd: static, 1)
  do i = 1, n
    call note(seen(:, i))
  end do
  call report('simd') ! OUTPUT: simd 0 0

  !$omp target teams distribute parallel do collapse(2) schedule(static, 1) num_teams(5)
  do j = 0, 511
    do i = 1, 8
      call note(seen(:, 8 * j + i))
    end do
  end do
  call report('collapse') ! OUTPUT: collapse 0 0
end program
