// Fortran's array descriptor as flang 22 lays it out, for the device runtime and the map runtime.

#pragma once

#include <stddef.h>
#include <stdint.h>

namespace davit::fortran {

struct DerivedType;

enum class Category : uint8_t { Integer, Unsigned, Real, Complex, Character, Logical, Derived };

/// The `CFI_type_t` codes that flang emits. Those that differ only in kind are numbered in a row.
// clang-format off
enum class TypeCode : int8_t {
  None = -1, ///< An unlimited polymorphic variable that has no value.
  Integer1 = 7, Integer2, Integer4, Integer8, Integer16,
  Logical1 = 39, Logical2 = 13, Logical4, Logical8,
  Real2 = 25, Real3, Real4, Real8, Real10, Real16 = 31,
  Complex2, Complex3, Complex4, Complex8, Complex10, Complex16 = 38,
  Character1 = 40, Character2 = 43, Character4,
  Record = 42,
};
// clang-format on

enum class Attribute : uint8_t { Other, Pointer, Allocatable };

struct Dimension {
  int64_t lower;
  int64_t extent;
  int64_t byteStride;
};

/// The start of a `CFI_cdesc_t`. One `Dimension` for each rank follows it in memory, and then, for
/// records and polymorphic variables, an *addendum* that points to the type's description.
struct Descriptor {
  static constexpr int32_t currentVersion = 20240719;
  static constexpr size_t addendumBytes = 16;

  char *base;
  size_t elementBytes;
  int32_t version = currentVersion;
  uint8_t rank;
  TypeCode type;
  Attribute attribute = Attribute::Other;
  uint8_t hasAddendum = 0;

  static constexpr size_t bytesFor(int rank, bool withAddendum) {
    return sizeof(Descriptor) + rank * sizeof(Dimension) + (withAddendum ? addendumBytes : 0);
  }
  size_t ownBytes() const { return bytesFor(rank, hasAddendum); }

  Dimension &operator[](int index) { return reinterpret_cast<Dimension *>(this + 1)[index]; }
  const Dimension &operator[](int index) const { return const_cast<Descriptor &>(*this)[index]; }

  bool isRecord() const { return type == TypeCode::Record; }
  /// Zero unless the elements are strings.
  int characterBytes() const {
    using enum TypeCode;
    return type == Character1 ? 1 : type == Character2 ? 2 : type == Character4 ? 4 : 0;
  }

  /// The description of the records' type, or null. On a device this may be an address of the host.
  const DerivedType *description() const {
    return hasAddendum && isRecord() ? *reinterpret_cast<DerivedType *const *>(&(*this)[rank])
                                     : nullptr;
  }
  /// The descriptor must have room for an addendum, unless `description` is null.
  void setDescription(const DerivedType *description) {
    hasAddendum |= description != nullptr;
    if (hasAddendum)
      *reinterpret_cast<const DerivedType **>(&(*this)[rank]) = description;
  }

  /// The number of elements.
  size_t size() const {
    size_t count = 1;
    for (int i = 0; i < rank; ++i)
      count *= (*this)[i].extent;
    return count;
  }
};
static_assert(sizeof(Descriptor) == 24);

} // namespace davit::fortran
