// The life of Fortran's variables: default initialization, copying, finalization and destruction.
// Each function that takes a descriptor accepts any type, and does nothing that the type needs not.

#pragma once

#include "runtime-shims/gpu/fortran/Types.h"

namespace davit::fortran {

/// Gives raw memory its default values, and makes its allocatable components unallocated.
void initialize(const Descriptor &variable);
void finalize(const Descriptor &variable);
/// Deallocates the components at any depth, without finalization.
void freeComponents(const Descriptor &variable);
/// Frees the components and then the variable itself, without finalization.
void deallocate(Descriptor &variable);
/// Whether `address` lies in a record that is allocated as a part of the variable.
bool owns(const Descriptor &variable, const char *address);

/// Copies single values from one variable to another of the same type.
class Copier {
public:
  enum Kind : uint8_t {
    Construct, ///< Into raw memory.
    Intrinsic, ///< Over a value, without defined assignments.
    Assign,    ///< Over a value, with the defined assignments of components.
    Shapes     ///< Allocates the same components, but copies no values.
  };

  Copier(const Descriptor &to, const Descriptor &from, Kind kind = Construct);
  /// A string is cut, or padded with blanks. The two values must not overlap.
  void operator()(char *to, const char *from) const;
  /// Whether a run of values can be copied as one block.
  bool copiesBits() const { return !type && toBytes == fromBytes; }

private:
  /// Null unless the values are records that need more than their bits copied.
  const DerivedType *type;
  size_t toBytes, fromBytes;
  uint8_t characterBytes;
  Kind kind;
};

/// Copies all elements, or a scalar to each element.
void copyElements(const Descriptor &to, const Descriptor &from, Copier::Kind kind);
/// Copies only the bits, so that the two arrays share their allocatable components.
void copyShallow(const Descriptor &to, const Descriptor &from);

/// A copy of the descriptor on the heap. It always has room for an addendum.
Descriptor *duplicateDescriptor(const Descriptor &original);
/// A contiguous copy of the value, with the same bounds. `discard` frees it.
Descriptor *duplicate(const Descriptor &original);
void discard(Descriptor *copy);

/// The part of `initialize` and `freeComponents` for a single record.
void initializeRecord(const DerivedType &type, char *record);
void emptyRecord(const DerivedType &type, char *record);

} // namespace davit::fortran
