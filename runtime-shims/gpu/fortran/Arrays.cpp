#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {
namespace {

template <class Word> bool copyWords(void *to, const void *from, size_t bytes) {
  using Alias [[gnu::may_alias]] = Word;
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from) | bytes) % sizeof(Word))
    return false;
  for (size_t i = 0; i < bytes / sizeof(Word); ++i)
    static_cast<Alias *>(to)[i] = static_cast<const Alias *>(from)[i];
  return true;
}

TypeCode after(TypeCode first, int distance) { return TypeCode(int(first) + distance); }

} // namespace

[[gnu::noinline]] void copyBytes(void *to, const void *from, size_t bytes) {
  if (!copyWords<uint64_t>(to, from, bytes) && !copyWords<uint32_t>(to, from, bytes))
    copyWords<char>(to, from, bytes);
}

// Both go by bytes: strings, and components of `sequence` types, may have any alignment.
__int128 loadInteger(const char *address, size_t bytes) {
  unsigned __int128 value = static_cast<signed char>(address[--bytes]);
  while (bytes > 0)
    value = value << 8 | static_cast<unsigned char>(address[--bytes]);
  return static_cast<__int128>(value);
}

void storeInteger(char *address, size_t bytes, __int128 value) {
  for (size_t i = 0; i < bytes; ++i, value >>= 8)
    address[i] = static_cast<char>(value);
}

void fillWithBlanks(char *text, size_t begin, size_t end, int characterBytes) {
  for (size_t i = begin; i < end; ++i)
    text[i] = (i & (characterBytes - 1)) == 0 ? ' ' : 0;
}

[[gnu::noinline]] char *element(const Descriptor &array, size_t index) {
  char *address = array.base;
  for (int i = 0; i < array.rank; ++i) {
    // Division is slow on a GPU, and the last dimension needs none.
    const size_t outer = i + 1 < array.rank ? index / array[i].extent : 0;
    address += static_cast<int64_t>(index - outer * array[i].extent) * array[i].byteStride;
    index = outer;
  }
  return address;
}

int64_t integerAt(const Descriptor &array, size_t index) {
  return static_cast<int64_t>(loadInteger(element(array, index), array.elementBytes));
}

bool isContiguous(const Descriptor &array) {
  auto stride = static_cast<int64_t>(array.elementBytes);
  for (int i = 0; i < array.rank; stride *= array[i++].extent)
    if (array[i].extent != 1 && array[i].byteStride != stride)
      return array.size() == 0;
  return true;
}

bool conforms(const Descriptor &to, const Descriptor &from) {
  for (int i = 0; i < from.rank; ++i)
    if (to[i].extent != from[i].extent)
      return false;
  return true;
}

TypeCode codeOf(Category category, int kind) {
  using enum TypeCode;
  const int power = __builtin_ctz(kind);
  const int ofReal = kind <= 4 ? kind - 2 : kind == 8 ? 3 : kind == 10 ? 4 : 6;
  switch (category) {
  case Category::Real:
    return after(Real2, ofReal);
  case Category::Complex:
    return after(Complex2, ofReal);
  case Category::Character:
    return kind == 1 ? Character1 : after(Character2, power - 1);
  case Category::Logical:
    return kind == 1 ? Logical1 : after(Logical2, power - 1);
  case Category::Derived:
    return Record;
  default:
    return after(Integer1, power);
  }
}

size_t bytesOf(Category category, int kind) {
  const size_t part = kind == 3 ? 2 : kind == 10 ? 16 : kind;
  return category == Category::Complex ? 2 * part : part;
}

void takeType(Descriptor &to, const Descriptor &from) {
  to.type = from.type;
  to.elementBytes = from.elementBytes;
  to.setDescription(from.description());
}

void setBounds(Dimension &dimension, int64_t lower, int64_t upper) {
  dimension.lower = upper < lower ? 1 : lower;
  dimension.extent = upper < lower ? 0 : upper - lower + 1;
}

size_t layOut(Descriptor &array) {
  size_t bytes = array.elementBytes;
  for (int i = 0; i < array.rank; ++i) {
    array[i].byteStride = static_cast<int64_t>(bytes);
    // An overflow must not give a small block.
    if (__builtin_mul_overflow(bytes, size_t(array[i].extent), &bytes))
      bytes = SIZE_MAX / 2;
  }
  return bytes;
}

void allocateVector(Descriptor &result, int64_t size) {
  setBounds(result[0], 1, size);
  allocateElements(result);
}

Lines::Lines(const Descriptor &array, int dim) {
  checkDim(dim, array.rank);
  length = array[dim - 1].extent;
  for (int i = 0; i < array.rank; ++i) {
    count *= i == dim - 1 ? 1 : array[i].extent;
    step *= i < dim - 1 ? array[i].extent : 1;
  }
}

void checkDim(int dim, int rank) {
  if (dim < 1 || dim > rank)
    hardware::fail("the argument 'dim' of an intrinsic is not a dimension of its array");
}

} // namespace davit::fortran
