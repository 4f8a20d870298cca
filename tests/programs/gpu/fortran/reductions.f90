! The intrinsics that reduce or search an array. flang leaves most to its runtime if `dim` varies.
! OUTPUT: 81 steps
include 'Inputs/traces.inc'
module subject
  use traces
  implicit none
contains
  subroutine cases(t, one, two)
    type(trace) :: t
    integer :: one, two, i, dim, m(3, 4), cube(2, 3, 2)
    logical :: some(3, 4), none(3, 4)
    real :: r(3, 4)
    real(8) :: holes(3, 4), zero
    complex :: z(3, 4)
    character(2) :: words(2, 2)
    m = reshape([(mod(i * 7 * one, 5) - 2 + i / 6, i = 1, 12)], [3, 4])
    cube = reshape(m, [2, 3, 2])
    some = m /= 0; some(2, :) = .false.; none = .false.
    r = m / 4.0
    z = cmplx(r, m(3:1:-1, :))
    zero = one - 1
    holes = r; holes(1, :) = zero / zero; holes(3, 2) = zero / zero
    words = reshape(['b ', 'ab', 'ba', 'b '], [2, 2])

    do dim = one, two
      call see(t, sum(m, dim))
      call see(t, sum(int(m, 1), dim, some))
      call see(t, sum(r, dim, some))
      call see(t, sum(z, dim))
      call see(t, product(int(m, 16) * 2_16**20, dim, some))
      call see(t, product(dble(r), dim, some))
      call see(t, product(cmplx(z, kind=8), dim))
      call see(t, minval(int(m, 2), dim, some))
      call see(t, maxval(int(m, 8), dim, some))
      call see(t, maxval(r, dim, some))
      call see(t, minval(holes, dim))
      call see(t, maxval(words, dim))
      call see(t, minloc(m, dim, some))
      call see(t, maxloc(r, dim, back=dim == 1, kind=8))
      call see(t, maxloc(holes, dim))
      call see(t, minloc(words, dim, back=.true.))
      call see(t, findloc(m, one, dim, some))
      call see(t, findloc(some, .true., dim, back=.true.))
      call see(t, count(some, dim, kind=2))
      call see(t, any(some, dim))
      call see(t, all(logical(m < 3, 1), dim))
      call see(t, parity(some, dim))
      call see(t, iall(m, dim, some))
      call see(t, iany(int(m, 8), dim))
      call see(t, iparity(m, dim))
      call see(t, norm2(r, dim))
      call see(t, sum(cube(:, 3:1:-1, :), dim + 1))
      call see(t, maxloc(cube, dim + 1, mask=dim == 1))
    end do
    call see(t, sum(m(:, 2:one), two))
    call see(t, minval(r(:, 2:one), two))

    call see(t, [sum(m, some), product(m, some), count(some), minval(m), maxval(m, none)])
    call see(t, [any(none), all(some), parity(some)])
    call see(t, [iall(m, some), iany(m), iparity(m, some), iall(m, none)])
    call see(t, [iall(int(m, 1), m < 0), iany(int(m, 1), m > 0)])
    call see(t, [iparity(int(m, 16)), iany(int(m, 16), m > 0)])
    call see(t, [norm2(r), norm2(r * 1e30)])
    call see(t, norm2(dble(m)))
    call see(t, maxloc(cube, back=one == 1))
    call see(t, minloc(r, some, back=.true.))
    call see(t, minloc(holes, back=one == 2))
    call see(t, maxloc(int(m, 1), none, back=.true.))
    call see(t, maxloc(words))
    call see(t, [minval(words), maxval(words, words < 'b')])
    call see(t, findloc(cube, two))
    call see(t, findloc(m, 99))
    call see(t, findloc(r, -one / 4.0, back=.true.))
    call see(t, findloc(m, 2d0, kind=1))
    call see(t, findloc(z, z(2, 3)))
    call see(t, findloc(words, 'b', back=.true.))
    call see(t, findloc(m(:, 2), m(3, 2), 1))

    call see(t, [fraction(r(:, 1)), spacing(r(:, 1)), rrspacing(r(:, 1))])
    call see(t, [set_exponent(holes(:, 1), 3), spacing(holes(:, 2)), fraction(zero)])
    call see(t, [spacing(zero), rrspacing(zero), spacing(1 / zero), spacing(tiny(zero) * two)])
  end subroutine
end module
include 'Inputs/compare.inc'
