// Reads and writes the elements of reductions, whose type only their descriptor tells.

#pragma once

#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {

/// Integers and logical values.
inline bool isIntegral(const Descriptor &array) {
  using enum TypeCode;
  return (array.type >= Integer1 && array.type <= Logical8) || array.type == Logical1;
}

inline bool isLogical(const Descriptor &array) {
  return isIntegral(array) && array.type > TypeCode::Integer16;
}

/// A real or complex number, in double precision.
struct Number {
  double re = 0, im = 0;
};

/// Also converts an integer.
Number loadNumber(const Descriptor &array, size_t index);
void storeNumber(const Descriptor &array, size_t index, Number value);

inline __int128 loadInteger(const Descriptor &array, size_t index) {
  return loadInteger(element(array, index), array.elementBytes);
}
inline void storeInteger(const Descriptor &array, size_t index, __int128 value) {
  storeInteger(element(array, index), array.elementBytes, value);
}

/// Allocates the result of a reduction along `dim`, which has one element for each line.
Lines allocateReduced(Descriptor &result, const Descriptor &array, int dim);

} // namespace davit::fortran
