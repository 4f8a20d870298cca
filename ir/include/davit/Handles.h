// Ops, values, blocks and regions. Each is a typed 32-bit id into the flat tables of the top-level
// op that holds it, together with a pointer to those tables. Handles only read; a Builder writes.
// They stay valid as long as their module. A default-constructed one is null, and its accessors
// read as absent. Any other handle asserts that an index is in range.

#pragma once

#include <davit/OpInfo.h>
#include <davit/Types.h>

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/iterator.h>
#include <llvm/ADT/iterator_range.h>

#include <cassert>
#include <concepts>

namespace davit {

class Block;
class Module;
class Op;
class Region;

namespace detail {
struct Unit;

template <typename Self> class Handle {
public:
  Handle() = default;
  Handle(const Unit *tables, uint32_t id) : unit(id ? tables : nullptr), number(id) {}

  explicit operator bool() const { return number != 0; }
  friend bool operator==(const Handle &, const Handle &) = default;
  /// Small, dense and unique within the top-level op: an index for side tables.
  uint32_t id() const { return number; }
  const Unit *tables() const { return unit; }

protected:
  const Unit *unit = nullptr;
  uint32_t number = 0;
};

/// Steps through siblings by their `next()`.
template <typename T>
class Link
    : public llvm::iterator_facade_base<Link<T>, std::forward_iterator_tag, T, ptrdiff_t, T *, T> {
public:
  Link() = default;
  explicit Link(T start) : at(start) {}
  T operator*() const { return at; }
  Link &operator++() { return at = at.next(), *this; }
  using Link::iterator_facade_base::operator++;
  bool operator==(const Link &other) const { return at == other.at; }

private:
  T at;
};

Word pooled(const Unit *unit, uint32_t index);

template <typename T> T decode(const Unit *unit, Word word) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
    return static_cast<T>(word);
  else if constexpr (std::derived_from<T, Handle<T>>)
    return T(unit, uint32_t(word));
  else if constexpr (std::derived_from<T, Interned<T>>)
    return T::fromWord(word);
  else
    return T::decode(unit, word);
}
} // namespace detail

/// A view of a list field of an op, or of the arguments of a block.
template <typename T> class List {
public:
  List() = default;
  List(const detail::Unit *tables, uint32_t offset, uint32_t length)
      : unit(tables), first(offset), count(length) {}

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  /// An empty list reads as absent at every index, because a clause with parallel lists may leave
  /// out an optional one, such as the modifiers of `reduction`.
  T operator[](size_t index) const {
    assert((index < count || empty()) && "index past the end of the list");
    return lookup(index);
  }
  /// The element, or absent past the end: for IR that is not verified, and for optional elements.
  T lookup(size_t index) const {
    return detail::decode<T>(unit, index < count ? detail::pooled(unit, first + index) : 0);
  }
  /// As many of those elements as exist.
  List slice(size_t from, size_t length) const {
    from = std::min<size_t>(from, count);
    return {unit, uint32_t(first + from), uint32_t(std::min(length, count - from))};
  }

  class Iterator;
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, count}; }

private:
  const detail::Unit *unit = nullptr;
  uint32_t first = 0, count = 0;
};

template <typename T>
class List<T>::Iterator
    : public llvm::iterator_facade_base<Iterator, std::forward_iterator_tag, T, ptrdiff_t, T *, T> {
public:
  Iterator() = default;
  Iterator(List of, size_t start) : list(of), index(start) {}
  T operator*() const { return list[index]; }
  Iterator &operator++() { return ++index, *this; }
  using Iterator::iterator_facade_base::operator++;
  bool operator==(const Iterator &other) const { return index == other.index; }

private:
  List list;
  size_t index = 0;
};

/// The result of an op, the argument of a block, or a constant. A constant is defined nowhere and
/// may be used anywhere.
class Value : public detail::Handle<Value> {
public:
  using Handle::Handle;
  Type type() const;
  Constant constant() const; ///< Null unless it is one.
  Op definingOp() const;     ///< Null unless it is a result.
  Block block() const;       ///< Where it is defined; null for a constant.
  Name name() const;         ///< Its name in the text form; may be null.
  /// The function or global whose address this is, or null.
  Symbol symbol() const;
  /// The value of an integer constant that fits 64 bits, signed.
  std::optional<int64_t> integer() const;
};

class Op : public detail::Handle<Op> {
public:
  using Handle::Handle;
  OpCode code() const;
  const OpInfo &info() const { return opInfo(code()); }
  llvm::StringRef mnemonic() const { return info().name; }
  bool has(Trait trait) const { return info().has(trait); }
  Location location() const;
  Value result() const;

  template <typename View> bool is() const { return *this && code() == View::opCode; }
  /// The op as a typed view, such as `ParallelOp`; null if it is another op.
  template <typename View> View as() const { return is<View>() ? View{*this} : View{}; }

  const Module &module() const;
  Op topLevel() const;
  Op parent() const;
  Block block() const;
  Op next() const;
  Op previous() const;
  /// The name that a top-level op defines, or null.
  Symbol symbol() const;
  unsigned regionCount() const;
  Region region(unsigned index) const;

  /// Fields by their number in `info().fields`. An absent one reads as zero, null or empty.
  bool isPresent(unsigned field) const;
  bool isPresent(const ClauseInfo &clause) const;
  detail::Word word(unsigned field) const;
  template <typename T> T get(unsigned field) const { return detail::decode<T>(unit, word(field)); }
  template <typename T> List<T> list(unsigned field) const {
    const detail::Word span = word(field);
    return {unit, uint32_t(span), uint32_t(span >> 32)};
  }
  /// The arguments of the op's region that the field's operands bind.
  List<Value> boundArguments(unsigned field) const;

  /// Visits every operand, those passed to successors included.
  void forEachOperand(llvm::function_ref<void(Value)> visit) const;
  void forEachSuccessor(llvm::function_ref<void(Block)> visit) const;
  /// Visits this op and then all ops nested in it, in pre-order.
  void walk(llvm::function_ref<void(Op)> visit) const;
};

class Block : public detail::Handle<Block> {
public:
  using Handle::Handle;
  List<Value> arguments() const;
  Op front() const;
  Op back() const;
  auto ops() const { return llvm::make_range(detail::Link(front()), detail::Link<Op>()); }
  Region region() const;
  Block next() const;
  Name name() const;
};

class Region : public detail::Handle<Region> {
public:
  using Handle::Handle;
  Block entry() const; ///< Null if the region is empty.
  bool empty() const { return !entry(); }
  auto blocks() const { return llvm::make_range(detail::Link(entry()), detail::Link<Block>()); }
  Op owner() const;
  /// The blocks that the entry reaches, each after those that dominate it.
  llvm::SmallVector<Block, 8> reachableBlocks() const;
};

/// Where a branch goes, and the values for that block's arguments.
struct Successor {
  Block block{};
  llvm::SmallVector<Value, 2> arguments{};

  static Successor decode(const detail::Unit *unit, detail::Word word);
};

/// The base of the typed views of a clause. One can be made of any op: it is false, and all its
/// fields are absent, unless the op has the clause.
class ClauseView {
public:
  explicit operator bool() const { return bool(op); }

protected:
  ClauseView(Op owner, ClauseCode code);
  Op op;
  unsigned first = 0;
};

} // namespace davit

/// Handles can be keys of LLVM's maps and sets.
template <typename T>
struct llvm::DenseMapInfo<T, std::enable_if_t<std::derived_from<T, davit::detail::Handle<T>>>> {
  static T getEmptyKey() { return T(nullptr, ~0U); }
  static T getTombstoneKey() { return T(nullptr, ~1U); }
  static unsigned getHashValue(T handle) {
    return DenseMapInfo<const void *>::getHashValue(handle.tables()) * 31U + handle.id() * 37U;
  }
  static bool isEqual(T lhs, T rhs) { return lhs == rhs; }
};
