! Intrinsic functions on every kind of number. The inputs are volatile, so nothing is folded.
program numbers
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_c_binding
  implicit none
  integer, volatile :: i = -17, j = 5
  integer(1), volatile :: tiny_int = -127_1
  integer(8), volatile :: big = huge(1_8)
  integer(16), volatile :: vast = 170141183460469231731687303715884105727_16
  real, volatile :: x = 0.75, y = -2.5, zero = 0
  real(8), volatile :: d = 0.1d0
  real(10), volatile :: e = 0.1_10
  complex, volatile :: c = (1.0, -2.0)
  complex(8), volatile :: z = (0.5d0, 3d0)
  complex(10), volatile :: w = (1.5_10, 0.25_10)
  real(8) :: m(3, 3), v(3), s
  integer, target :: cell = 5
  integer, pointer :: alias
  integer :: k
  interface
    integer(c_int) function c_abs(n) bind(c, name='abs')
      import :: c_int
      integer(c_int), value :: n
    end function
  end interface

  print '(10i6)', abs(i), mod(i, j), modulo(i, j), i / j, sign(j, i), dim(j, i), max(i, j), min(i, j), j**3, i**j / 1000
  print '(10i6)', iand(i, j), ior(i, j), ieor(i, j), not(i), ishft(j, 3), shifta(i, 2), shiftr(i, 28), ishftc(j, 2, 4), ibits(i, 2, 4), ibset(j, 4)
  print '(4i6, 3l2)', popcnt(i), poppar(j), leadz(j), trailz(j * 8), btest(j, 2), bgt(i, j), ble(i, j)
  print '(i5, 1x, i0, 1x, i0)', tiny_int, big - 1, vast / 7
  print '(8f9.4)', sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, y), hypot(x, y)
  print '(8f9.4)', sinh(x), cosh(x), tanh(x), asinh(x), exp(x), log(x), log10(x), sqrt(x)
  print '(8f9.4)', erf(x), erfc(x), gamma(x), bessel_j0(x), x**y, x**j, abs(y), sign(x, y)
  print '(8f9.4)', aint(y), anint(y), mod(y, x), modulo(y, x), max(x, y), min(x, y), fraction(y), scale(x, j)
  print '(6i4)', nint(y), floor(y), ceiling(y), int(y), exponent(y), nint(d * 35, 8)
  print '(2z17)', transfer(d, 1_8), transfer(nearest(d, 1d0), 1_8)
  print '(3f23.19)', e, abs(-e) / 7, e * 3 + real(d, 10)
  print '(8f9.4)', c * c, c / (c + 1), conjg(c), abs(c), aimag(c)
  print '(8f9.4)', sqrt(z), exp(z), z**j / 100, z**z
  print '(4f9.4)', w * w, w / (w - 1)
  print '(5l2)', ieee_is_nan(zero / zero), ieee_is_finite(x / zero), ieee_is_negative(y), &
    ieee_class(zero) == ieee_positive_zero, x / zero == ieee_value(x, ieee_positive_inf)
  call ieee_set_rounding_mode(ieee_up)
  print '(f6.1)', ieee_rint(x - 0.5)
  call ieee_set_rounding_mode(ieee_nearest)

  m = reshape([(real(k, 8) * j, k = 1, 9)], [3, 3])
  v = matmul(transpose(m), [1d0, 0d0, -2d0])
  print '(7f9.1)', v, dot_product(v, v), maxval(m), product(m(1, :)), norm2(v)
  print '(6i4, 2l2)', maxloc(m), minloc(v), count(m > 20), findloc(v, v(2)), size(pack(m, m > 30)), any(m < 0), all(v < 0)
  print '(6f7.1)', sum(m, dim=2), eoshift(merge(v, -v, v > -50), 1)
  s = 0
  !dir$ vector always
  do k = 1, 100
    s = s + k * x
  end do
  !dir$ unroll 4
  do k = 1, 100
    s = s + k
  end do
  !dir$ novector
  !dir$ nounroll
  do k = 1, j
    s = s + 1
  end do
  !dir$ unroll_and_jam 2
  do k = 1, 3
    m(:, k) = k
  end do
  !dir$ ivdep
  do k = 1, 3
    v(k) = m(k, k)
  end do
  do concurrent (k = 1:3)
    v(k) = v(k) * 2
  end do
  print '(4f9.1)', s, v
  call c_f_pointer(c_loc(cell), alias)
  print '(2i4)', alias, c_abs(i)
end program
