! The intrinsics that rearrange arrays, array constructors, and inquiries.
! OUTPUT: 54 steps
include 'Inputs/traces.inc'
module subject
  use traces
  implicit none
  type pair
    integer(2) :: k
    real :: x
  end type
  type link
    integer, pointer :: p
  end type
contains
  subroutine cases(t, one, two)
    type(trace) :: t
    integer :: one, two, i, j, v(6), m(2, 3), cube(2, 3, 2)
    logical(1) :: odd(2, 3)
    complex(8) :: z(3)
    character(3) :: words(3)
    type(pair) :: pairs(2, 2), row(3)
    v = [(i * i * one, i = 1, 6)]
    m = reshape(v, [two, 3])
    cube = reshape(v, [two, 3, two], pad=[-one, -two], order=[3, one, two])
    odd = mod(m, 2) == 1
    z = cmplx(v(1:3), v(4:6), 8)
    words = ['a  ', 'bc ', 'def']
    pairs = reshape([(pair(i, i + 0.5), i = one, 4)], [2, 2])
    call see(t, cube)

    call see(t, pack(m, odd))
    call see(t, pack(m(:, 3:1:-1), m > 3, -v))
    call see(t, pack(z, one == 1))
    call see(t, pack(v, v < 0))
    call see(t, pack(words, words > 'b'))
    row = pack(pairs, pairs%k /= 2)
    call see(t, row%x)
    call see(t, unpack(v(6:1:-2), odd, 0))
    call see(t, unpack(v, odd, -m))
    call see(t, spread(m, two, 2))
    call see(t, spread(z, one, two))
    call see(t, spread(words(2), 1, two))
    call see(t, spread(v, 2, -one))
    call see(t, reshape(words, [two, two], pad=words, order=[two, one]))
    call see(t, transpose(m))
    call see_transposed(t, m)
    call see(t, cshift(v, -8 * one))
    call see(t, cshift(m, [one, -two], dim=two))
    call see(t, cshift(cube, m, dim=one + two))
    call see(t, cshift(words, two))
    call see(t, eoshift(v, two))
    call see(t, eoshift(m, -one, dim=two))
    call see(t, eoshift(m, [one, 0, -5], v(1:3), one))
    call see(t, eoshift(spread(words, 1, 2), one, dim=two))
    call see(t, matmul(m, transpose(m)))
    call see(t, matmul(transpose(m), real(m)))
    call see(t, matmul(m, z))
    call see(t, matmul(odd, transpose(odd)))
    call see(t, dot_product(z, z))
    call see(t, transfer(real(one), 0))
    call see(t, transfer(v(::2), [0_8], one))
    call see(t, transfer(words, [0_1]))
    call see(t, transfer(v(2:5), [0_8]))
    call see(t, transfer(65 * v(1:1), 'x'))

    call see(t, [((i * j, i = 1, j), j = one, 7)])
    call see(t, [(v(:i), i = one, 3), m])
    call see(t, [(v(:i), i = two, one)])
    call see(t, [(words(i)(:two), i = one, 3)])
    call see(t, [character(two) :: (words(:i), 'w', i = one, two)])
    row = [(pairs(:i, i), i = one, two)]
    call see(t, row%k)
    call masked(t, v, 6 * one)
    call inquire_any(t, cube(:, 2:, :), two)
    call inquire_assumed_size(t, v)
    call pass_with_gaps(v(::two), m(2, :))
    call see(t, v)
  end subroutine

  subroutine see_transposed(t, x)
    type(trace) :: t
    class(*) :: x(:, :)
    call see(t, transpose(x))
    call see(t, reshape(x, [size(x)]))
    call see(t, cshift(x(1, :), 1))
    call see(t, eoshift(x(1, :), 1, x(2, 2)))
  end subroutine

  subroutine masked(t, v, n)
    type(trace) :: t
    integer :: n, v(n), i, order(n)
    integer, target :: cells(3)
    type(link) :: links(3)
    forall (i = 1:3) v(i:2 * i:i + 1) = v(n - i:n:i + 1)
    call see(t, v)
    order = [(n + 1 - i, i = 1, n)]
    forall (i = 1:n, order(i) > 2) order(order(i)) = i * i
    call see(t, order)
    where (v > 4) v = v(n:1:-1)
    call see(t, v)
    do i = 1, 3
      cells(i) = i
      links(i)%p => cells(i)
    end do
    forall (i = 1:n / 2) links(i)%p => links(4 - i)%p
    call see(t, [(links(i)%p, i = 1, 3)])
  end subroutine

  subroutine inquire_any(t, x, dim)
    type(trace) :: t
    integer :: x(..), dim
    integer, allocatable :: a(:, :)
    call see(t, shape(x))
    call see(t, [size(x), size(x, dim), lbound(x, dim), ubound(x, dim)])
    call see(t, [lbound(x, kind=2), ubound(x, kind=2)])
    call see(t, is_contiguous(x))
    allocate (a(-1:dim, 5:dim))
    call see(t, [lbound(a, dim - 1), lbound(a, dim), ubound(a, dim), size(a, dim - 1)])
  end subroutine

  subroutine inquire_assumed_size(t, x)
    type(trace) :: t
    integer :: x(*)
    call see(t, rank_of(x))
  end subroutine

  integer function rank_of(x)
    integer :: x(..)
    rank_of = rank(x)
    select rank (x)
    rank (*)
      rank_of = -1
    end select
  end function

  subroutine pass_with_gaps(to, from)
    integer :: to(3)
    integer, intent(in) :: from(3)
    to = from
  end subroutine
end module
include 'Inputs/compare.inc'
