// What all parts of the device's Fortran runtime do with descriptors and with memory.
//
// A GPU thread has little stack, so no function here recurses, and a descriptor whose rank is known
// only at run time lives on the heap.

#pragma once

#include "runtime-shims/FortranDescriptor.h"
#include "runtime-shims/gpu/State.h"

namespace davit::fortran {

namespace hardware = device::hardware;

/// Stops the kernel if the heap is full. Compiled code frees results with `free`, which fits.
template <class T = char> T *allocate(size_t bytes = sizeof(T)) {
  return static_cast<T *>(device::__davit_allocate(bytes));
}
inline void release(void *block) { device::__davit_free(block); }

/// Like `memcpy`, which a GPU does byte by byte, but in words where the addresses allow.
void copyBytes(void *to, const void *from, size_t bytes);
/// An integer, logical value or character of any kind.
__int128 loadInteger(const char *address, size_t bytes);
void storeInteger(char *address, size_t bytes, __int128 value);
/// Stores blanks from the byte `begin` up to `end`.
void fillWithBlanks(char *text, size_t begin, size_t end, int characterBytes);

/// The element at `index` in array element order. For a scalar, the scalar at any index.
char *element(const Descriptor &array, size_t index);
int64_t integerAt(const Descriptor &array, size_t index);
/// An absent mask selects all elements.
inline bool isSelected(const Descriptor *mask, size_t index) {
  return !mask || integerAt(*mask, index) != 0;
}
bool isContiguous(const Descriptor &array);
/// Compares the extents that `from` has, so a scalar fits any array.
bool conforms(const Descriptor &to, const Descriptor &from);

TypeCode codeOf(Category category, int kind);
/// The size of one value; for a string, of one character.
size_t bytesOf(Category category, int kind);

inline void copyDescriptor(Descriptor &to, const Descriptor &from) {
  copyBytes(&to, &from, from.ownBytes());
}
/// Gives `to`, whose rank is set, the type and length of `from`.
void takeType(Descriptor &to, const Descriptor &from);
void setBounds(Dimension &dimension, int64_t lower, int64_t upper);
/// Sets the strides of a contiguous array, and returns its size in bytes.
size_t layOut(Descriptor &array);
inline void allocateElements(Descriptor &array) { array.base = allocate(layOut(array)); }
/// Allocates a vector. Its descriptor comes from flang, which has set the type and the rank.
void allocateVector(Descriptor &result, int64_t size);

/// Cuts an array into its lines along one dimension, numbered in array element order.
class Lines {
public:
  /// `dim` counts from 1.
  Lines(const Descriptor &array, int dim);
  /// The whole array as one line.
  explicit Lines(const Descriptor &array) : length(array.size()) {}

  /// The array's index of the element at `position` on `line`.
  size_t index(size_t line, size_t position) const {
    return line % step + (line / step * length + position) * step;
  }

  size_t count = 1, length;

private:
  size_t step = 1;
};

/// Stops the kernel unless `dim`, which counts from 1, is at most `rank`.
void checkDim(int dim, int rank);
/// Compares as if the shorter were padded with blanks. Lengths are in characters.
int compareStrings(const char *a, size_t aLength, const char *b, size_t bLength, int kind);

} // namespace davit::fortran
