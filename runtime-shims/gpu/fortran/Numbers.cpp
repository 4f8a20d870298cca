// The intrinsics on real numbers that flang does not compile inline. Single precision is computed
// in double precision, where all of these are exact.

#include <float.h>
#include <stdint.h>

extern "C" {
double fmod(double, double), frexp(double, int *), ldexp(double, int);
}

namespace {

double modulo(double a, double p) {
  const double rest = fmod(a, p);
  return __builtin_copysign(rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest, p);
}

double scale(double x, int64_t exponent) {
  constexpr int limit = 1 << 16; // beyond the range of any double
  return ldexp(x, exponent > limit ? limit : exponent < -limit ? -limit : int(exponent));
}

template <class Integer> Integer exponentOf(double x, Integer largest) {
  int exponent = 0;
  frexp(x, &exponent);
  return __builtin_isfinite(x) ? exponent : largest;
}

double fraction(double x) {
  int exponent = 0;
  return __builtin_isfinite(x) ? frexp(x, &exponent) : __builtin_nan("");
}

double spacing(double x, int digits, double smallest) {
  if (!__builtin_isfinite(x))
    return __builtin_nan("");
  return x == 0 ? smallest : __builtin_fmax(ldexp(1, exponentOf(x, 0) - digits), smallest);
}

} // namespace

#define DAVIT_REAL_INTRINSICS(kind, Real, digits, smallest)                                        \
  Real _FortranAModReal##kind(Real a, Real p, const char *, int32_t) { return Real(fmod(a, p)); }  \
  Real _FortranAModuloReal##kind(Real a, Real p, const char *, int32_t) {                          \
    return Real(modulo(a, p));                                                                     \
  }                                                                                                \
  Real _FortranAScale##kind(Real x, int64_t exponent) { return Real(scale(x, exponent)); }         \
  Real _FortranAFraction##kind(Real x) { return Real(fraction(x)); }                               \
  Real _FortranASetExponent##kind(Real x, int64_t exponent) {                                      \
    return Real(scale(fraction(x), exponent));                                                     \
  }                                                                                                \
  Real _FortranASpacing##kind(Real x) { return Real(spacing(x, digits, smallest)); }               \
  Real _FortranARRSpacing##kind(Real x) {                                                          \
    return Real(ldexp(__builtin_fabs(fraction(x)), digits));                                       \
  }                                                                                                \
  int32_t _FortranAExponent##kind##_4(Real x) { return exponentOf<int32_t>(x, INT32_MAX); }        \
  int64_t _FortranAExponent##kind##_8(Real x) { return exponentOf<int64_t>(x, INT64_MAX); }

extern "C" {
DAVIT_REAL_INTRINSICS(4, float, FLT_MANT_DIG, FLT_MIN)
DAVIT_REAL_INTRINSICS(8, double, DBL_MANT_DIG, DBL_MIN)
}
