// flang's run-time descriptions of derived types, as its module `__fortran_type_info` lays them
// out. Types with length parameters are left out, since flang 22 cannot compile them.

#pragma once

#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {

/// A pointer component of a description. What it points to is contiguous.
template <class T, int Rank = 1, bool HasAddendum = true> struct Table {
  const T *begin() const { return reinterpret_cast<const T *>(descriptor.base); }
  const T *end() const { return begin() + descriptor.size(); }

  union {
    Descriptor descriptor;
    char storage[Descriptor::bytesFor(Rank, HasAddendum)];
  };
};

struct Value {
  enum : uint8_t { Deferred = 1 } genre;
  int64_t number;
};

struct Component {
  enum Genre : uint8_t { Data = 1, Pointer, Allocatable };

  const DerivedType *type() const { return derived.begin(); }
  /// The number of elements of a `Data` component.
  size_t size() const;
  size_t elementBytes() const;
  /// The space that it takes in the record.
  size_t bytes() const;
  /// Makes a descriptor for the component's type and rank, with `Data` also for its shape.
  void describe(Descriptor &result, char *base) const;

  Table<char, 0, false> name;
  Genre genre;
  Category category;
  uint8_t kind, rank;
  size_t offset;
  Value characterLength;
  Table<DerivedType, 0> derived;
  Table<Value> lengths;
  Table<Value, 2> bounds;
  const char *initialValue;
};
static_assert(sizeof(Component) == 256);

struct ProcedurePointer {
  Table<char, 0, false> name;
  size_t offset;
  const void *initialValue;
};

/// A procedure that the language calls by itself.
struct Special {
  /// `ScalarFinal` plus a rank is the final subroutine for that rank.
  enum Role : uint8_t {
    ScalarAssignment = 1,
    ElementalAssignment,
    FormattedWrite = 5,
    ElementalFinal = 7,
    AssumedRankFinal,
    ScalarFinal
  };

  bool takesDescriptor(int argument) const { return descriptorArguments >> argument & 1; }
  void call(const void *first, const void *second = nullptr) const;

  Role role;
  uint8_t descriptorArguments;
  uint8_t binding;
  bool needsContiguous;
  const void *procedure;
};

struct DerivedType {
  const Special *find(int role) const;
  const DerivedType *parent() const { return hasParent ? components.begin()->type() : nullptr; }
  /// Whether an assignment only copies bits.
  bool isPlain() const { return needsNoDestruction && hasNoDefinedAssignment; }

  Table<void *> bindings;
  Table<char, 0, false> name;
  size_t bytes;
  Table<DerivedType, 0> uninstantiated;
  Table<int64_t, 1, false> kindParameters, lengthKinds;
  /// The first is the parent, if there is one.
  Table<Component> components;
  Table<ProcedurePointer> procedurePointers;
  Table<Special> specials;
  uint32_t roles;
  bool hasParent, needsNoInitialization, needsNoDestruction, needsNoFinalization;
  bool hasNoDefinedAssignment;
};
static_assert(sizeof(DerivedType) == 440);

/// The device's description of the variable's type; null unless it holds records.
const DerivedType *typeOf(const Descriptor &variable);

/// False if all the program's types are plain. The optimizer then drops the code for the others.
extern "C" bool __davit_fortran_has_parts();

/// Like `typeOf`, but null for a plain type too.
[[gnu::always_inline]] inline const DerivedType *elaborateTypeOf(const Descriptor &variable) {
  const DerivedType *type = variable.base ? typeOf(variable) : nullptr;
  return type && __davit_fortran_has_parts() && !type->isPlain() ? type : nullptr;
}

inline Descriptor &descriptorAt(const char *address) {
  return *reinterpret_cast<Descriptor *>(const_cast<char *>(address));
}

} // namespace davit::fortran
