#include "runtime-shims/gpu/fortran/Scalars.h"

namespace davit::fortran {
namespace {

struct Format {
  bool isDouble, isComplex;
};

Format formatOf(const Descriptor &array) {
  using enum TypeCode;
  const TypeCode type = array.type;
  // The command refuses other kinds. MLIR that was imported without it can get here.
  if (type != Real4 && type != Real8 && type != Complex4 && type != Complex8)
    hardware::fail("a GPU reduces and searches real numbers only of the kinds 4 and 8");
  return {type == Real8 || type == Complex8, type >= Complex4};
}

} // namespace

[[gnu::noinline]] Number loadNumber(const Descriptor &array, size_t index) {
  if (isIntegral(array)) {
    // In two parts, each of which a GPU can convert.
    const __int128 value = loadInteger(array, index);
    const auto low = static_cast<int64_t>(value);
    return {double(low) + 0x1p64 * double(static_cast<int64_t>((value - low) >> 64))};
  }
  const auto [isDouble, isComplex] = formatOf(array);
  const char *address = element(array, index);
  const auto part = [&](int number) -> double {
    return isDouble ? reinterpret_cast<const double *>(address)[number]
                    : reinterpret_cast<const float *>(address)[number];
  };
  return {part(0), isComplex ? part(1) : 0};
}

void storeNumber(const Descriptor &array, size_t index, Number value) {
  const auto [isDouble, isComplex] = formatOf(array);
  char *address = element(array, index);
  for (int number = 0; number <= int(isComplex); ++number) {
    const double part = number == 0 ? value.re : value.im;
    if (isDouble)
      reinterpret_cast<double *>(address)[number] = part;
    else
      reinterpret_cast<float *>(address)[number] = static_cast<float>(part);
  }
}

Lines allocateReduced(Descriptor &result, const Descriptor &array, int dim) {
  const Lines lines(array, dim);
  for (int i = 0; i + 1 < array.rank; ++i)
    setBounds(result[i], 1, array[i < dim - 1 ? i : i + 1].extent);
  allocateElements(result);
  return lines;
}

} // namespace davit::fortran
