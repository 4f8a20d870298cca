! Team-level code round parallel regions: its variables, side effects, loops and calls.
! KERNELS: generic-spmd generic-spmd generic-spmd generic-spmd generic-spmd generic-spmd generic
module helpers
  implicit none
contains
  ! Its own variables are shared with the region, and one has a size known only at run time.
  subroutine sum_of_multiples(factor, n, total)
    !$omp declare target
    integer, intent(in) :: factor, n
    integer, intent(out) :: total
    integer :: parts(n), shift, j
    shift = factor - 1
    !$omp parallel do
    do j = 1, n
      parts(j) = j * (shift + 1)
    end do
    total = 0
    do j = 1, n
      total = total + parts(j)
    end do
  end subroutine

  recursive subroutine descend(depth, counts)
    !$omp declare target
    integer, intent(in) :: depth
    integer, intent(inout) :: counts(40)
    integer :: own(40), j
    if (depth == 0) return
    !$omp parallel do
    do j = 1, 40
      own(j) = depth * j
    end do
    call descend(depth - 1, counts)
    !$omp parallel do
    do j = 1, 40
      counts(j) = counts(j) + own(41 - j)
    end do
  end subroutine

  integer function take_ticket(counter)
    !$omp declare target
    integer, intent(inout) :: counter
    counter = counter + 1
    take_ticket = counter
  end function
end module

program main
  use helpers
  implicit none
  integer, parameter :: rows = 9, columns = 150
  integer :: i, j, step, n, ticket, visits
  integer :: grid(columns, rows), sums(rows), counters(rows), counts(40, rows)
  integer :: small(columns), large(9000)

  ! A team-private array that one region writes and the next reads backwards.
  ! OUTPUT: arrays 509625 150 9
  !$omp target teams distribute private(small) map(from: grid)
  do i = 1, rows
    !$omp parallel do
    do j = 1, columns
      small(j) = i * j
    end do
    !$omp parallel do
    do j = 1, columns
      grid(j, i) = small(columns + 1 - j)
    end do
  end do
  print '(a,*(1x,i0))', 'arrays', sum(grid), grid(1, 1), grid(columns, rows)

  ! One too large for a block's static shared memory.
  ! OUTPUT: large 9003 9006 9009 9012 9015 9018 9021 9024 9027
  !$omp target teams distribute private(large) map(from: sums)
  do i = 1, rows
    large(1) = i
    !$omp parallel do
    do j = 2, size(large)
      large(j) = large(1) + j
    end do
    sums(i) = large(size(large)) + 2 * large(1)
  end do
  print '(a,*(1x,i0))', 'large', sums

  ! A region in a serial loop, whose number of rounds differs from team to team.
  ! OUTPUT: rounds 1 3 6 10 15 21 28 36 45
  ! OUTPUT: rounds 1 4 10 20 35 56 84 120 165
  grid = 0
  sums = 0
  !$omp target teams distribute private(step) map(tofrom: grid, sums)
  do i = 1, rows
    do step = 1, i
      sums(i) = sums(i) + step
      !$omp parallel do
      do j = 1, columns
        grid(j, i) = grid(j, i) + sums(i)
      end do
    end do
  end do
  print '(a,*(1x,i0))', 'rounds', sums
  print '(a,*(1x,i0))', 'rounds', grid(columns, :)

  ! Atomics and calls with effects happen once, and every thread gets their results.
  ! OUTPUT: once 9 45 18 45
  visits = 0
  counters = 0
  !$omp target teams distribute private(ticket, n) map(tofrom: visits, counters) map(from: grid)
  do i = 1, rows
    !$omp atomic capture
    visits = visits + 1
    ticket = visits
    !$omp end atomic
    n = take_ticket(counters(i))
    n = take_ticket(counters(i))
    !$omp parallel do
    do j = 1, columns
      grid(j, i) = ticket + n - 2
    end do
  end do
  print '(a,*(1x,i0))', 'once', visits, sum(grid(1, :)), sum(counters), sum(grid(columns, :))

  ! OUTPUT: call 20100 40200 60300 80400 100500 120600 140700 160800 180900
  n = 200 + command_argument_count()
  !$omp target teams distribute map(from: sums)
  do i = 1, rows
    call sum_of_multiples(i, n, sums(i))
  end do
  print '(a,*(1x,i0))', 'call', sums

  ! Deep enough to leave the fast part of the team's stack.
  ! OUTPUT: recursion 240 840 1800 3120
  counts = 0
  !$omp target teams distribute map(tofrom: counts)
  do i = 1, 4
    call descend(3 * i, counts(:, i))
  end do
  print '(a,*(1x,i0))', 'recursion', counts(1, 1:4)

  ! The same function from a main thread, and from inside a region, where it runs alone.
  ! OUTPUT: both 20100 40200 60300 80400
  !$omp target map(tofrom: sums)
  call sum_of_multiples(1, n, sums(1))
  !$omp parallel do
  do i = 2, 4
    call sum_of_multiples(i, n, sums(i))
  end do
  !$omp end target
  print '(a,*(1x,i0))', 'both', sums(1:4)
end program
