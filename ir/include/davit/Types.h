// The immutable things that ops refer to: names, types, constants and attribute sets.
//
// Each is one pointer to a node that its Module has interned, so equal things are equal pointers
// and live as long as the module. A default-constructed one is null, and its accessors read as
// absent. On any other, an accessor marked "Of a ..." asserts that kind.

#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

namespace davit {

namespace detail {
struct Node;
/// The storage of one field of an op, or of one element of a list. Zero means absent.
using Word = uint64_t;

template <typename Self> class Interned {
public:
  explicit operator bool() const { return node != nullptr; }
  friend bool operator==(Self lhs, Self rhs) { return lhs.node == rhs.node; }

  /// The node's address: usable as a map key, but its order differs from run to run.
  Word word() const { return reinterpret_cast<uintptr_t>(node); }
  static Self fromWord(Word word) {
    Self self;
    self.node = reinterpret_cast<const Node *>(word);
    return self;
  }

protected:
  const Node *node = nullptr;
};
} // namespace detail

/// A string.
class Name : public detail::Interned<Name> {
public:
  llvm::StringRef str() const;
};

/// The name of a top-level op.
class Symbol : public detail::Interned<Symbol> {
public:
  llvm::StringRef str() const;
};

/// Indices that lead to a member of nested structs and arrays.
class Path : public detail::Interned<Path> {
public:
  llvm::ArrayRef<int64_t> indices() const;
};

enum class FloatKind : uint8_t { Half, BFloat, Single, Double, X87, Quad };

/// A type. Null stands for the absence of a value, which LLVM calls void.
class Type : public detail::Interned<Type> {
public:
  /// An opaque type belongs to a dialect, whose lowering says what it is: `!mpi.comm`.
  enum Kind : uint8_t { Void, Integer, Float, Pointer, Array, Vector, Struct, Function, Opaque };

  Kind kind() const;
  bool is(Kind other) const { return kind() == other; }

  unsigned bits() const;         ///< Of an integer or floating-point type.
  FloatKind floatKind() const;   ///< Of a floating-point type.
  unsigned addressSpace() const; ///< Of a pointer.
  Type element() const;          ///< Of an array or vector.
  /// Of an array, vector, struct or function: the number of elements, members or parameters.
  uint64_t size() const;
  /// That element, member or parameter of any type; null if there is none.
  Type member(uint64_t index) const;
  Type member(Path path) const;
  bool isPacked() const;                            ///< Of a struct.
  Type result() const;                              ///< Of a function.
  bool isVariadic() const;                          ///< Of a function.
  llvm::StringRef opaqueName() const;               ///< Of an opaque type.
  const llvm::fltSemantics &floatSemantics() const; ///< Of a floating-point type.
  /// The element type of a vector; any other type itself.
  Type scalar() const { return is(Vector) ? element() : *this; }
  /// The type as `.dvt` text, cut short if it is very long.
  std::string str() const;
};

/// A value that is known when the program is linked.
class Constant : public detail::Interned<Constant> {
public:
  /// `Zero` is for types other than integers and floats; `Bytes` is an array of `i8`.
  enum Kind : uint8_t { Integer, Float, Zero, Undef, Poison, Address, Bytes, Aggregate };

  Kind kind() const;
  Type type() const;
  llvm::APInt integer() const;    ///< Of an integer; of a floating-point constant, its bits.
  llvm::APFloat floating() const; ///< Of a floating-point constant.
  Symbol symbol() const;          ///< Null unless it is an address.
  llvm::StringRef bytes() const;  ///< Of `Bytes`.
  uint64_t size() const;          ///< Of an aggregate.
  Constant element(uint64_t index) const; ///< Of an aggregate.
};

/// One of LLVM's attributes or loop hints, by its name there, with at most one argument.
struct Attribute {
  Name name;
  std::optional<int64_t> number{};
  Type type{};
  Name text{};
};

/// A list of attributes.
class Attributes : public detail::Interned<Attributes> {
public:
  llvm::SmallVector<Attribute, 4> list() const;
  std::optional<Attribute> find(llvm::StringRef name) const;
};

/// A place in a source file. Lines and columns count from 1; 0 is unknown.
struct Location {
  Name file{};
  uint32_t line = 0, column = 0;
};

} // namespace davit
