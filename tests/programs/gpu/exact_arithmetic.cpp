// Each operation that IEEE 754 defines exactly gives the same bits in a kernel as on the host.
// With these options a plain name calls the C library, and a builtin is LLVM's intrinsic.
// CLANG: clang -O1 -std=c++20 -fno-builtin -fno-math-errno -ffp-contract=off -fexcess-precision=16
// KERNEL-MODE: auto
// SEEDS: 1
// OUTPUT: 0 of 1024 cases differ

#include <davit-c/Marks.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>

constexpr int cases = 1024, room = 256;

template <typename Real> struct Format;
template <> struct Format<_Float16> { using Bits = uint16_t; static constexpr int fraction = 10; };
template <> struct Format<__bf16> { using Bits = uint16_t; static constexpr int fraction = 7; };
template <> struct Format<float> { using Bits = uint32_t; static constexpr int fraction = 23; };
template <> struct Format<double> { using Bits = uint64_t; static constexpr int fraction = 52; };

static uint64_t mix(uint64_t x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}

// Favours zeros, denormals, infinities, NaNs, numbers near 1, and ties in rounding.
template <typename Real> static Real draw(uint64_t seed) {
  using Bits = Format<Real>::Bits;
  constexpr int width = 8 * sizeof(Bits), length = Format<Real>::fraction;
  constexpr uint64_t top = (1 << (width - 1 - length)) - 1, ones = (1ULL << length) - 1;
  const uint64_t choice = mix(seed), bits = mix(choice), any = choice >> 32;
  const uint64_t exponents[] = {0, 1, top, top - 1, top / 2 - 1, top / 2 + any % 4,
                                (top / 2 + any % 64) & top, any & top};
  const uint64_t fractions[] = {0, ones, bits, bits << any % length};
  const uint64_t exponent = exponents[choice & 7];
  const uint64_t quiet = exponent == top && (choice >> 3 & 3) ? 1ULL << (length - 1) : 0;
  return __builtin_bit_cast(Real, Bits((choice >> 5 & 1) << (width - 1) | exponent << length |
                                       (fractions[choice >> 3 & 3] & ones) | quiet));
}

struct Results {
  struct {
    uint64_t bits;
    int line, fraction;
  } list[room];
  int count, fraction;

  void add(uint64_t bits, int line) { list[count++] = {bits, line, fraction}; }
  void integer(unsigned __int128 x, int line = __builtin_LINE()) { add(x ^ x >> 64, line); }
  // The sign and the payload of a NaN are not defined.
  template <typename Real> void real(Real x, int line = __builtin_LINE()) {
    add(x != x ? -1ULL : __builtin_bit_cast(typename Format<Real>::Bits, x), line);
  }
};

template <typename Real> static void instructions(Results &out, Real a, Real b, Real c, int64_t n) {
  out.real(Real(a + b));
  out.real(Real(a - b));
  out.real(Real(a * b));
  out.real(Real(a / b));
  out.real(Real(Real(1) / b));
  out.real(Real(Real(a * b) + c));
  out.real(Real(-a));
  out.real(__builtin_elementwise_fma(a, b, c));
  out.real(__builtin_elementwise_fmod(a, b));
  out.real(__builtin_elementwise_sqrt(a));
  out.real(Real(Real(1) / __builtin_elementwise_sqrt(a)));
  out.real(__builtin_elementwise_abs(a));
  out.real(__builtin_elementwise_copysign(a, b));
  out.real(__builtin_elementwise_floor(a));
  out.real(__builtin_elementwise_ceil(a));
  out.real(__builtin_elementwise_trunc(a));
  out.real(__builtin_elementwise_round(a));
  out.real(__builtin_elementwise_roundeven(a));
  out.real(__builtin_elementwise_rint(a));
  out.real(__builtin_elementwise_minimum(a, b));
  out.real(__builtin_elementwise_maximum(a, b));
  out.real(__builtin_elementwise_minimumnum(a, b));
  out.real(__builtin_elementwise_maximumnum(a, b));
  out.real(a == b ? a : __builtin_elementwise_minnum(a, b)); // either zero may be the smaller
  out.real(a == b ? a : __builtin_elementwise_maxnum(a, b));
  out.real(__builtin_elementwise_ldexp(a, int(n % 1100)));
  out.integer((a < b) | (a <= b) << 1 | (a == b) << 2 | __builtin_isnormal(a) << 3);

  const decltype(a + 0.f) wide = a;
  out.real(_Float16(wide));
  out.real(__bf16(wide));
  out.real(float(a));
  out.real(double(a));
  out.real(Real(int16_t(n)));
  out.real(Real(int32_t(n)));
  out.real(Real(uint32_t(n)));
  out.real(Real(n));
  out.real(Real(uint64_t(n)));
  out.real(Real(__int128(n) * n + 1));
  const double size = __builtin_fabs(wide);
  out.integer(size < 0x1p31 ? int32_t(a) : 0);
  out.integer(size < 0x1p63 ? int64_t(a) : 0);
  out.integer(size < 0x1p64 && a > 0 ? uint64_t(a) : 0);
  out.integer(size < 0x1p127 ? __int128(a) : 0);
}

// Calls the function's form for `Real`.
#define C(name, ...) \
  [&] { if constexpr (sizeof(Real) == 4) return name##f(__VA_ARGS__); else return name(__VA_ARGS__); }()

template <typename Real> static void library(Results &out, Real a, Real b, Real c, int64_t n) {
  out.real(C(sqrt, a));
  out.real(C(fma, a, b, c));
  out.real(C(fmod, a, b));
  out.real(C(remainder, a, b));
  out.real(C(round, a));
  out.real(C(nearbyint, a));
  out.real(C(fdim, a, b));
  out.real(C(logb, a));
  out.real(C(nextafter, a, b));
  out.real(C(ldexp, a, int(n % 1100)));
  out.integer(__builtin_fabs(a) < 0x1p62 ? C(lrint, a) : 0);
  out.integer(__builtin_fabs(a) < 0x1p62 ? C(lround, a) : 0);
  int exponent = 0;
  Real whole = 0;
  out.real(C(frexp, a, &exponent));
  out.integer(__builtin_isfinite(a) ? exponent : 0);
  out.real(C(modf, a, &whole));
  out.real(whole);
  out.real(C(__builtin_frexp, a, &exponent));
  out.integer(__builtin_isfinite(a) ? exponent : 0);

  Real *sum = reinterpret_cast<Real *>(&out.list[room - 1]); // in global memory
  *sum = a;
  out.real(__atomic_fetch_add(sum, b, __ATOMIC_RELAXED));
  out.real(*sum);
}

template <typename Real> static void compute(Results &out, int number) {
  out.fraction = Format<Real>::fraction;
  const Real a = draw<Real>(4 * number), b = draw<Real>(4 * number + 1);
  const Real c = number % 4 ? draw<Real>(4 * number + 2) : Real(-Real(a * b));
  // One in four lies just beyond a tie, for some width of the fraction.
  const int64_t n = number % 4 ? int64_t(mix(4 * number + 3)) >> number / 4 % 64
                               : (1LL << 30 | 1LL << number / 4 % 30 | 1) << number / 128 * 4;
  instructions(out, a, b, c, n);
  if constexpr (sizeof(Real) >= 4)
    library(out, a, b, c, n);
}

static void computeAll(Results &out, int number) {
  out.count = 0;
  compute<_Float16>(out, number);
  compute<__bf16>(out, number);
  compute<float>(out, number);
  compute<double>(out, number);
}

static Results fromDevice[cases];
static_assert(sizeof(Results) == 4104);

int main() {
  long i;
  DAVIT_REGION("%m = omp.map.info %0 : [1024 x [4104 x i8]] type(from)  omp.target map(%m)",
               fromDevice) {
    DAVIT_REGION("omp.teams omp.parallel omp.distribute omp.wsloop "
                 "omp.loop_nest %0 : i64 = 0 to 1024 step 1", &i) {
      computeAll(fromDevice[i], i);
    }
  }
  int wrong = 0, reports[room] = {};
  for (int number = 0; number < cases; ++number) {
    Results host;
    computeAll(host, number);
    bool differs = false;
    for (int at = 0; at < host.count; ++at) {
      const auto [bits, line, fraction] = host.list[at];
      const uint64_t seen = fromDevice[number].list[at].bits;
      differs |= seen != bits;
      if (seen != bits && reports[at]++ < 2)
        printf("line %d, %d bits of fraction, case %d: %lx, not %lx\n", line, fraction, number,
               seen, bits);
    }
    wrong += differs;
  }
  printf("%d of %d cases differ\n", wrong, cases);
}
