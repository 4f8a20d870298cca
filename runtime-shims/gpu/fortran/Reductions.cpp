// The intrinsics that combine an array's elements, of the whole array or along one dimension.
//
// flang compiles `sum`, `product`, `count`, `any`, `all`, `dot_product` and `matmul` inline, unless
// `dim` is a variable. So those are here only with `dim`.

#include "runtime-shims/gpu/fortran/Scalars.h"

namespace davit::fortran {
namespace {

enum class Operation : uint8_t { Sum, Product, And, Or, Xor, All, Any, Parity, Count };

[[gnu::noinline]] __int128 combineIntegers(Operation operation, const Descriptor &array,
                                           const Descriptor *mask, const Lines &lines,
                                           size_t line) {
  using enum Operation;
  unsigned __int128 result = operation == And ? -1 : operation == Product || operation == All;
  for (size_t i = 0; i < lines.length; ++i) {
    const size_t index = lines.index(line, i);
    if (!isSelected(mask, index))
      continue;
    unsigned __int128 value = loadInteger(array, index);
    value = operation >= All ? value != 0 : value;
    result = operation == Sum || operation == Count ? result + value
             : operation == Product                 ? result * value
             : operation == And || operation == All ? result & value
             : operation == Or || operation == Any  ? result | value
                                                    : result ^ value;
  }
  return static_cast<__int128>(result);
}

__int128 combineAll(Operation operation, const Descriptor &array, const Descriptor *mask) {
  return combineIntegers(operation, array, mask, Lines(array), 0);
}

/// Carries its rounding error along, as the sums of flang's runtime do on the host.
struct CompensatedSum {
  void add(double value) {
    const double corrected = value - error, next = total + corrected;
    error = __builtin_isfinite(next) ? (next - total) - corrected : 0;
    total = next;
  }
  double total = 0, error = 0;
};

Number combineNumbers(Operation operation, const Descriptor &array, const Descriptor *mask,
                      const Lines &lines, size_t line) {
  CompensatedSum re, im;
  Number product{1, 0};
  const bool isReal = array.type < TypeCode::Complex2;
  for (size_t i = 0; i < lines.length; ++i) {
    const size_t index = lines.index(line, i);
    if (!isSelected(mask, index))
      continue;
    const Number x = loadNumber(array, index);
    re.add(x.re);
    im.add(x.im);
    product = {product.re * x.re - product.im * x.im,
               isReal ? 0 : product.re * x.im + product.im * x.re};
  }
  return operation == Operation::Sum ? Number{re.total, im.total} : product;
}

[[gnu::noinline]] void reduce(Operation operation, Descriptor &result, const Descriptor &array,
                              int dim, const Descriptor *mask) {
  const Lines lines = allocateReduced(result, array, dim);
  for (size_t line = 0; line < lines.count; ++line) {
    if (isIntegral(array))
      storeInteger(result, line, combineIntegers(operation, array, mask, lines, line));
    else
      storeNumber(result, line, combineNumbers(operation, array, mask, lines, line));
  }
}

/// Scaled by the largest element, so that no square overflows.
double norm2(const Descriptor &array, const Lines &lines, size_t line) {
  const auto at = [&](size_t i) { return loadNumber(array, lines.index(line, i)).re; };
  double largest = 0, sum = 0;
  for (size_t i = 0; i < lines.length; ++i)
    largest = __builtin_fmax(largest, __builtin_fabs(at(i)));
  const double unit = largest > 0 && __builtin_isfinite(largest) ? largest : 1;
  for (size_t i = 0; i < lines.length; ++i) {
    const double part = at(i) / unit;
    sum += part * part;
  }
  return unit * __builtin_sqrt(sum);
}

} // namespace

extern "C" {

#define DAVIT_NUMERIC_DIM(Name, operation)                                                         \
  void _FortranA##Name##Dim(Descriptor &result, const Descriptor &array, int32_t dim,              \
                            const char *, int32_t, const Descriptor *mask) {                       \
    reduce(Operation::operation, result, array, dim, mask);                                        \
  }
DAVIT_NUMERIC_DIM(Sum, Sum)
DAVIT_NUMERIC_DIM(Product, Product)
DAVIT_NUMERIC_DIM(IAll, And)
DAVIT_NUMERIC_DIM(IAny, Or)
DAVIT_NUMERIC_DIM(IParity, Xor)

#define DAVIT_LOGICAL_DIM(Name)                                                                    \
  void _FortranA##Name##Dim(Descriptor &result, const Descriptor &array, int32_t dim,              \
                            const char *, int32_t) {                                               \
    reduce(Operation::Name, result, array, dim, nullptr);                                          \
  }
DAVIT_LOGICAL_DIM(All)
DAVIT_LOGICAL_DIM(Any)
DAVIT_LOGICAL_DIM(Parity)

void _FortranACountDim(Descriptor &result, const Descriptor &array, int32_t dim, int32_t,
                       const char *, int32_t) {
  reduce(Operation::Count, result, array, dim, nullptr);
}

bool _FortranAParity(const Descriptor &array, const char *, int32_t, int32_t) {
  return combineAll(Operation::Parity, array, nullptr);
}

#define DAVIT_BITWISE(Name, operation, Integer)                                                    \
  Integer _FortranA##Name(const Descriptor &array, const char *, int32_t, int32_t,                 \
                          const Descriptor *mask) {                                                \
    return Integer(combineAll(Operation::operation, array, mask));                                 \
  }
#define DAVIT_BITWISE_OF_KIND(kind, Integer)                                                       \
  DAVIT_BITWISE(IAll##kind, And, Integer)                                                          \
  DAVIT_BITWISE(IAny##kind, Or, Integer)                                                           \
  DAVIT_BITWISE(IParity##kind, Xor, Integer)
DAVIT_BITWISE_OF_KIND(1, int8_t)
DAVIT_BITWISE_OF_KIND(2, int16_t)
DAVIT_BITWISE_OF_KIND(4, int32_t)
DAVIT_BITWISE_OF_KIND(8, int64_t)
DAVIT_BITWISE_OF_KIND(16, __int128)

double _FortranANorm2_8(const Descriptor &array, const char *, int32_t, int32_t) {
  return norm2(array, Lines(array), 0);
}

float _FortranANorm2_4(const Descriptor &array, const char *, int32_t, int32_t) {
  return static_cast<float>(norm2(array, Lines(array), 0));
}

void _FortranANorm2Dim(Descriptor &result, const Descriptor &array, int32_t dim, const char *,
                       int32_t) {
  const Lines lines = allocateReduced(result, array, dim);
  for (size_t line = 0; line < lines.count; ++line)
    storeNumber(result, line, {norm2(array, lines, line)});
}

} // extern "C"
} // namespace davit::fortran
