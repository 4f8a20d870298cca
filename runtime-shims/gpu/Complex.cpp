// Complex arithmetic and functions, which CUDA's libdevice lacks.
//
// Device code is derived from code written for the host, so these keep x86-64's calling convention
// on every device: a complex float is a vector of two, and a complex double is two arguments.
// Single precision is computed in double precision. The inverse functions use Kahan's formulas,
// which put the branch cuts where C and Fortran want them.

#include <stdint.h>

extern "C" {
double asinh(double), atan2(double, double), cos(double), cosh(double), exp(double);
double hypot(double, double), log(double), log1p(double), sin(double), sinh(double), tan(double);
}

namespace {

struct Complex {
  double re;
  double im;
};
using Single = float __attribute__((vector_size(8)));
using Double = double _Complex;

Complex widen(Single z) { return {z[0], z[1]}; }
Single toSingle(Complex z) { return Single{static_cast<float>(z.re), static_cast<float>(z.im)}; }
Double toDouble(Complex z) { return __builtin_complex(z.re, z.im); }

double magnitude(double x) { return __builtin_fabs(x); }
double withSign(double x, double sign) { return __builtin_copysign(x, sign); }
bool isInfinite(Complex z) { return __builtin_isinf(z.re) || __builtin_isinf(z.im); }
bool isLost(Complex z) { return __builtin_isnan(z.re) && __builtin_isnan(z.im); }
Complex scale(Complex z, double factor) { return {z.re * factor, z.im * factor}; }
Complex timesI(Complex z) { return {-z.im, z.re}; }
Complex overI(Complex z) { return {z.im, -z.re}; }

/// For an infinite `z`, a finite number in the same direction; otherwise `z` itself.
Complex direction(Complex z) {
  if (!isInfinite(z))
    return z;
  return {withSign(__builtin_isinf(z.re) ? 1 : 0, z.re),
          withSign(__builtin_isinf(z.im) ? 1 : 0, z.im)};
}

Complex product(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Complex multiply(Complex a, Complex b) {
  Complex result = product(a, b);
  if (isLost(result) && (isInfinite(a) || isInfinite(b)))
    return scale(product(direction(a), direction(b)), __builtin_inf());
  return result;
}

/// Smith's method, which never squares the divisor.
Complex quotient(Complex a, Complex b) {
  if (magnitude(b.re) < magnitude(b.im)) {
    a = overI(a);
    b = overI(b);
  }
  double ratio = b.im / b.re;
  double divisor = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
}

Complex divide(Complex a, Complex b) {
  Complex result = quotient(a, b);
  if (!isLost(result) || (isInfinite(a) && isInfinite(b)))
    return result;
  if (b.re == 0 && b.im == 0)
    return scale(a, withSign(__builtin_inf(), b.re));
  return scale(quotient(direction(a), direction(b)), isInfinite(b) ? 0 : __builtin_inf());
}

Complex expOf(Complex z) {
  double radius = exp(z.re);
  return {radius * cos(z.im), z.im == 0 ? z.im : radius * sin(z.im)};
}

Complex logOf(Complex z) {
  double radius = hypot(z.re, z.im);
  double large = __builtin_fmax(magnitude(z.re), magnitude(z.im));
  double small = __builtin_fmin(magnitude(z.re), magnitude(z.im));
  bool isNearOne = radius > 0.7 && radius < 1.4;
  return {isNearOne ? log1p((large - 1) * (large + 1) + small * small) / 2 : log(radius),
          atan2(z.im, z.re)};
}

Complex sqrtOf(Complex z) {
  if (z.re == 0 && z.im == 0)
    return {0, z.im};
  if (__builtin_isinf(z.im))
    return {__builtin_inf(), z.im};
  double large = __builtin_sqrt(magnitude(z.re) / 2 + hypot(z.re / 2, z.im / 2));
  double small = magnitude(z.im) / (2 * large);
  return z.re >= 0 ? Complex{large, withSign(small, z.im)} : Complex{small, withSign(large, z.im)};
}

Complex power(Complex base, Complex exponent) {
  if (exponent.re == 0 && exponent.im == 0)
    return {1, 0};
  if (base.re == 0 && base.im == 0 && exponent.re > 0)
    return {0, 0};
  return expOf(multiply(exponent, logOf(base)));
}

Complex power(Complex base, int64_t exponent) {
  Complex result = {1, 0};
  for (int64_t rest = exponent; rest != 0; rest /= 2, base = multiply(base, base))
    if (rest % 2 != 0)
      result = multiply(result, base);
  return exponent < 0 ? divide({1, 0}, result) : result;
}

Complex sinhOf(Complex z) { return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)}; }
Complex coshOf(Complex z) { return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)}; }

Complex tanhOf(Complex z) {
  if (magnitude(z.re) > 22) // From here on the real part rounds to 1.
    return {withSign(1, z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * magnitude(z.re))};
  double slope = tan(z.im);
  double secant2 = 1 + slope * slope;
  double s = sinh(z.re);
  double divisor = 1 + secant2 * s * s;
  return {secant2 * s * cosh(z.re) / divisor, slope / divisor};
}

Complex sinOf(Complex z) { return overI(sinhOf(timesI(z))); }
Complex cosOf(Complex z) { return coshOf(timesI(z)); }
Complex tanOf(Complex z) { return overI(tanhOf(timesI(z))); }

Complex asinOf(Complex z) {
  Complex a = sqrtOf({1 - z.re, -z.im});
  Complex b = sqrtOf({1 + z.re, z.im});
  return {atan2(z.re, a.re * b.re - a.im * b.im), asinh(a.re * b.im - a.im * b.re)};
}

Complex acosOf(Complex z) {
  Complex a = sqrtOf({1 - z.re, -z.im});
  Complex b = sqrtOf({1 + z.re, z.im});
  return {2 * atan2(a.re, b.re), asinh(b.re * a.im - b.im * a.re)};
}

Complex acoshOf(Complex z) {
  Complex a = sqrtOf({z.re - 1, z.im});
  Complex b = sqrtOf({z.re + 1, z.im});
  return {asinh(a.re * b.re + a.im * b.im), 2 * atan2(a.im, b.re)};
}

Complex atanhOf(Complex z) {
  double x = magnitude(z.re);
  return {withSign(log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im)) / 4, z.re),
          atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

Complex asinhOf(Complex z) { return overI(asinOf(timesI(z))); }
Complex atanOf(Complex z) { return overI(atanhOf(timesI(z))); }

} // namespace

extern "C" {

#define DAVIT_COMPLEX_FUNCTION(name)                                                               \
  Single c##name##f(Single z) { return toSingle(name##Of(widen(z))); }                             \
  Double c##name(double re, double im) { return toDouble(name##Of({re, im})); }

DAVIT_COMPLEX_FUNCTION(exp)
DAVIT_COMPLEX_FUNCTION(log)
DAVIT_COMPLEX_FUNCTION(sqrt)
DAVIT_COMPLEX_FUNCTION(sin)
DAVIT_COMPLEX_FUNCTION(cos)
DAVIT_COMPLEX_FUNCTION(tan)
DAVIT_COMPLEX_FUNCTION(sinh)
DAVIT_COMPLEX_FUNCTION(cosh)
DAVIT_COMPLEX_FUNCTION(tanh)
DAVIT_COMPLEX_FUNCTION(asin)
DAVIT_COMPLEX_FUNCTION(acos)
DAVIT_COMPLEX_FUNCTION(atan)
DAVIT_COMPLEX_FUNCTION(asinh)
DAVIT_COMPLEX_FUNCTION(acosh)
DAVIT_COMPLEX_FUNCTION(atanh)

float cabsf(Single z) { return static_cast<float>(hypot(z[0], z[1])); }
double cabs(double re, double im) { return hypot(re, im); }
float cargf(Single z) { return static_cast<float>(atan2(z[1], z[0])); }
double carg(double re, double im) { return atan2(im, re); }
Single cpowf(Single a, Single b) { return toSingle(power(widen(a), widen(b))); }
Double cpow(double a, double b, double c, double d) { return toDouble(power({a, b}, {c, d})); }

Single __mulsc3(float a, float b, float c, float d) { return toSingle(multiply({a, b}, {c, d})); }
Single __divsc3(float a, float b, float c, float d) { return toSingle(divide({a, b}, {c, d})); }
Double __muldc3(double a, double b, double c, double d) {
  return toDouble(multiply({a, b}, {c, d}));
}
Double __divdc3(double a, double b, double c, double d) { return toDouble(divide({a, b}, {c, d})); }

Single _FortranAcpowi(Single z, int32_t n) { return toSingle(power(widen(z), n)); }
Single _FortranAcpowk(Single z, int64_t n) { return toSingle(power(widen(z), n)); }
Double _FortranAzpowi(double re, double im, int32_t n) { return toDouble(power({re, im}, n)); }
Double _FortranAzpowk(double re, double im, int64_t n) { return toDouble(power({re, im}, n)); }

} // extern "C"
