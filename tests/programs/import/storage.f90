! Allocatables, pointers, automatic arrays, common blocks, equivalence, saved and initialized data.
module tables
  implicit none
  integer, parameter :: primes(5) = [2, 3, 5, 7, 11]
  real(8) :: weights(2, 3) = reshape([0.5d0, 1.5d0, -2.5d0, 3.5d0, 4.5d0, 1d300], [2, 3])
  integer(2) :: ramp(200) = [integer(2) :: 1, -2, 3, spread(7_2, 1, 197)]
  integer :: sevens(50, 40) = 7
  real :: blank(100000)
  logical :: flags(3) = [.true., .false., .true.]
  complex :: turns(2) = [(0.0, 1.0), (-1.0, 0.5)]
  character(3) :: names(2) = ['one', 'two']
  integer, target :: anchor(4) = [10, 20, 30, 40]
  integer, pointer :: middle(:) => anchor(2:3)
  real, allocatable :: pool(:, :)
contains
  integer function ticket()
    integer, save :: last = 100
    last = last + 1
    ticket = last
  end function

  function squares(n) result(r)
    integer, intent(in) :: n
    integer, allocatable :: r(:)
    integer :: scratch(n), i
    scratch = [(i, i = 1, n)]
    r = scratch * scratch
  end function

  integer function rank_sum(a)
    integer, intent(in) :: a(..)
    select rank (a)
    rank (0)
      rank_sum = a
    rank (2)
      rank_sum = sum(a)
    rank default
      rank_sum = -1
    end select
  end function

  integer function scaled(a, factor)
    integer, value :: a
    integer, optional :: factor
    scaled = a
    if (present(factor)) scaled = a * factor
  end function
end module

block data seeds
  integer :: first, rest(3)
  real :: rate
  common /state/ first, rest, rate
  data first, rest, rate /1, 2, 3, 4, 0.25/
end block data

subroutine advance(step)
  integer :: all(4), step, calls
  real :: rate
  common /state/ all, rate
  common calls
  all = all + step
  calls = calls + 1
  return
entry rewind_state
  all = 0
end subroutine

program storage
  use tables
  implicit none
  integer :: first, rest(3), calls, bits, i
  real :: rate, one
  common /state/ first, rest, rate
  common calls
  equivalence (bits, one)
  integer, allocatable :: a(:), b(:)
  integer, pointer :: grid(:, :)
  integer, volatile :: watched

  print '(5i4)', primes
  print '(6es12.3e3)', weights
  print '(4i8)', sum(int(ramp)), ramp(2), sum(sevens), int(sum(blank))
  print '(3l2, 4f6.2, 2a4)', flags, turns, names
  middle = middle + 1
  print '(4i4)', anchor
  grid(0:1, 0:1) => anchor
  print '(3i4)', grid(1, :), lbound(grid, 1)

  a = squares(4)
  a = [a, 25]
  call move_alloc(a, b)
  print '(l2, 5i4)', allocated(a), b
  where (b > 5) b = -b
  forall (i = 1:5) b(i) = b(6 - i)
  print '(5i4)', b
  allocate (pool(-1:1, 2), source=1.5)
  print '(f6.2, 2i4)', sum(pool), lbound(pool)
  deallocate (pool)
  do i = 1, 3
    block
      integer :: temporary(i * 1000)
      temporary = i
      print '(i8)', sum(temporary)
    end block
  end do

  i = ticket()
  print '(i4)', ticket()
  print '(3i8)', rank_sum(5), rank_sum(sevens), rank_sum(primes)
  print '(2i4)', scaled(3), scaled(3, 4)
  calls = 0
  call advance(10)
  print '(5i4, f6.2)', first, rest, calls, rate
  call rewind_state
  print '(i4)', first
  one = 1.0
  watched = bits
  print '(z8)', watched
end program
