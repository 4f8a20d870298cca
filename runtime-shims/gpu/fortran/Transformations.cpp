// The intrinsics that rearrange an array's elements, for elements of any type.
//
// flang passes an unallocated descriptor of the right rank for the result, and frees it afterwards.

#include "runtime-shims/gpu/fortran/Records.h"

namespace davit::fortran {
namespace {

void allocateLike(Descriptor &result, const Descriptor &shape) {
  for (int i = 0; i < shape.rank; ++i)
    setBounds(result[i], 1, shape[i].extent);
  allocateElements(result);
}

size_t countSelected(const Descriptor &mask, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size; ++i)
    count += isSelected(&mask, i);
  return count;
}

void checkConformance(bool isConforming) {
  if (!isConforming)
    hardware::fail("the shapes of an array intrinsic's arguments do not fit each other");
}

/// What `shift` does with the elements that leave a line.
struct Ends {
  bool isCircular;
  /// The values that come in otherwise; null for zeros or blanks.
  const Descriptor *boundary = nullptr;
};

/// Each line moves by its element of `distances`, or if that is null by `distance`.
void shift(Descriptor &result, const Descriptor &array, const Descriptor *distances,
           int64_t distance, int dim, Ends ends) {
  const Lines lines(array, dim);
  checkConformance(!distances || distances->rank == 0 || distances->size() == lines.count);
  takeType(result, array);
  allocateLike(result, array);
  const Copier copy(result, array);
  const auto length = static_cast<int64_t>(lines.length);
  for (size_t line = 0; line < lines.count && length > 0; ++line) {
    int64_t by = distances ? integerAt(*distances, line) : distance;
    by = ends.isCircular ? (by % length + length) % length : by;
    for (int64_t i = 0; i < length; ++i) {
      char *to = element(result, lines.index(line, i));
      if (ends.isCircular || (-i <= by && by < length - i))
        copy(to, element(array, lines.index(line, (i + by) % length)));
      else if (ends.boundary)
        copy(to, element(*ends.boundary, line));
      else if (result.characterBytes())
        fillWithBlanks(to, 0, result.elementBytes, result.characterBytes());
      else
        __builtin_memset(to, 0, result.elementBytes);
    }
  }
}

void checkOrder(const Descriptor &order, int rank) {
  uint32_t seen = 0;
  for (int i = 0; i < rank; ++i)
    if (const int64_t dim = integerAt(order, i); dim >= 1 && dim <= rank)
      seen |= 1U << (dim - 1);
  if (seen != (1U << rank) - 1)
    hardware::fail("the order of 'reshape' is not a permutation of the dimensions");
}

/// The element at `index`, where the dimensions vary in that order, the first fastest.
char *elementInOrder(const Descriptor &array, const Descriptor &order, size_t index) {
  char *address = array.base;
  for (int i = 0; i < array.rank; ++i) {
    const Dimension &dimension = array[static_cast<int>(integerAt(order, i)) - 1];
    address += static_cast<int64_t>(index % dimension.extent) * dimension.byteStride;
    index /= dimension.extent;
  }
  return address;
}

/// Allocates the result, and fills it with the bytes of `source` as far as they reach.
void transfer(Descriptor &result, const Descriptor &source) {
  allocateElements(result);
  const size_t bytes = result.size() * result.elementBytes, step = source.elementBytes;
  for (size_t i = 0, count = source.size(); i < count && i * step < bytes; ++i)
    copyBytes(result.base + i * step, element(source, i),
              bytes - i * step < step ? bytes - i * step : step);
}

} // namespace

extern "C" {

void _FortranAPack(Descriptor &result, const Descriptor &array, const Descriptor &mask,
                   const Descriptor *vector, const char *, int32_t) {
  checkConformance(conforms(array, mask));
  const size_t size = array.size(), selected = countSelected(mask, size);
  const size_t count = vector ? vector->size() : selected;
  checkConformance(count >= selected);
  takeType(result, array);
  allocateVector(result, static_cast<int64_t>(count));
  const Copier copy(result, array);
  for (size_t i = 0, next = 0; i < size; ++i)
    if (isSelected(&mask, i))
      copy(element(result, next++), element(array, i));
  for (size_t i = selected; i < count; ++i)
    copy(element(result, i), element(*vector, i));
}

void _FortranAUnpack(Descriptor &result, const Descriptor &vector, const Descriptor &mask,
                     const Descriptor &field, const char *, int32_t) {
  const size_t size = mask.size();
  checkConformance(conforms(mask, field) && countSelected(mask, size) <= vector.size());
  takeType(result, vector);
  allocateLike(result, mask);
  const Copier copy(result, vector);
  for (size_t i = 0, next = 0; i < size; ++i)
    copy(element(result, i), isSelected(&mask, i) ? element(vector, next++) : element(field, i));
}

void _FortranASpread(Descriptor &result, const Descriptor &source, int32_t dim, int64_t copies,
                     const char *, int32_t) {
  checkDim(dim, result.rank);
  takeType(result, source);
  for (int i = 0, next = 0; i < result.rank; ++i)
    setBounds(result[i], 1, i == dim - 1 ? copies : source[next++].extent);
  allocateElements(result);
  const Lines lines(result, dim);
  const Copier copy(result, source);
  for (size_t line = 0; line < lines.count; ++line)
    for (size_t i = 0; i < lines.length; ++i)
      copy(element(result, lines.index(line, i)), element(source, line));
}

void _FortranAReshape(Descriptor &result, const Descriptor &source, const Descriptor &shape,
                      const Descriptor *pad, const Descriptor *order, const char *, int32_t) {
  takeType(result, source);
  for (int i = 0; i < result.rank; ++i)
    setBounds(result[i], 1, integerAt(shape, i));
  const size_t count = result.size(), given = source.size(), padding = pad ? pad->size() : 0;
  checkConformance(count <= given || padding > 0);
  if (order)
    checkOrder(*order, result.rank);
  allocateElements(result);
  const Copier copy(result, source);
  for (size_t i = 0; i < count; ++i)
    copy(order ? elementInOrder(result, *order, i) : element(result, i),
         i < given ? element(source, i) : element(*pad, (i - given) % padding));
}

void _FortranATranspose(Descriptor &result, const Descriptor &matrix, const char *, int32_t) {
  takeType(result, matrix);
  const int64_t rows = matrix[0].extent, columns = matrix[1].extent;
  setBounds(result[0], 1, columns);
  setBounds(result[1], 1, rows);
  allocateElements(result);
  const Copier copy(result, matrix);
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < columns; ++column)
      copy(element(result, row * columns + column), element(matrix, column * rows + row));
}

void _FortranACshift(Descriptor &result, const Descriptor &array, const Descriptor &distances,
                     int32_t dim, const char *, int32_t) {
  shift(result, array, &distances, 0, dim, {true});
}

void _FortranACshiftVector(Descriptor &result, const Descriptor &array, int64_t distance,
                           const char *, int32_t) {
  shift(result, array, nullptr, distance, 1, {true});
}

void _FortranAEoshift(Descriptor &result, const Descriptor &array, const Descriptor &distances,
                      const Descriptor *boundary, int32_t dim, const char *, int32_t) {
  shift(result, array, &distances, 0, dim, {false, boundary});
}

void _FortranAEoshiftVector(Descriptor &result, const Descriptor &array, int64_t distance,
                            const Descriptor *boundary, const char *, int32_t) {
  shift(result, array, nullptr, distance, 1, {false, boundary});
}

void _FortranATransferSize(Descriptor &result, const Descriptor &source, const Descriptor &mold,
                           const char *, int32_t, int64_t size) {
  takeType(result, mold);
  setBounds(result[0], 1, size);
  transfer(result, source);
}

void _FortranATransfer(Descriptor &result, const Descriptor &source, const Descriptor &mold,
                       const char *, int32_t) {
  takeType(result, mold);
  const size_t bytes = source.size() * source.elementBytes, step = mold.elementBytes;
  if (mold.rank > 0)
    setBounds(result[0], 1, step ? static_cast<int64_t>((bytes + step - 1) / step) : 0);
  transfer(result, source);
}

} // extern "C"
} // namespace davit::fortran
