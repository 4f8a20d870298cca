// Davit's IR: a module of top-level ops, and a typed view and an operand struct for each op.

#pragma once

#include <davit/Diagnostics.h>
#include <davit/Handles.h>

#include <functional>
#include <memory>

namespace llvm {
class Value;
} // namespace llvm

namespace davit {

class HostCall;
/// Emits the code of a `host` op and returns its result, if it has one. See <davit/Lower.h>.
using HostCallback = std::function<llvm::Value *(HostCall &)>;

namespace detail {
struct ModuleStorage;
} // namespace detail

/// Owns the IR. Any thread may intern names, types and constants, even in a constant module, and
/// different threads may change the bodies of different top-level ops.
class Module {
public:
  Module();
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module();

  /// The top-level ops, in order.
  llvm::ArrayRef<Op> ops() const;
  Op lookup(Symbol symbol) const;
  Op lookup(llvm::StringRef text) const { return lookup(symbol(text)); }

  /// Facts about the whole module: "triple", "data_layout" and "MPI:Implementation".
  Attributes attributes() const;
  void setAttribute(llvm::StringRef key, llvm::StringRef text);

  /// Names by which the text form abbreviates types.
  llvm::ArrayRef<std::pair<Name, Type>> typeAliases() const;
  void addTypeAlias(Name alias, Type type);

  /// Returns the number by which `host` ops refer to the callback.
  int64_t addCallback(HostCallback callback);
  const HostCallback *callback(int64_t number) const;

  Name name(llvm::StringRef text) const;
  Symbol symbol(llvm::StringRef text) const;
  Path path(llvm::ArrayRef<int64_t> indices) const;
  Attributes attributes(llvm::ArrayRef<Attribute> list) const;

  Type integerType(unsigned bits) const;
  Type floatType(FloatKind kind) const;
  Type pointerType(unsigned addressSpace = 0) const;
  Type arrayType(Type element, uint64_t size) const;
  Type vectorType(Type element, uint64_t size) const;
  Type structType(llvm::ArrayRef<Type> members, bool packed = false) const;
  Type functionType(Type result, llvm::ArrayRef<Type> parameters, bool variadic = false) const;
  Type opaqueType(llvm::StringRef dialectName) const;

  Constant integer(const llvm::APInt &value) const;
  Constant floating(const llvm::APFloat &value) const;
  Constant zero(Type type) const;
  Constant undef(Type type) const;
  Constant poison(Type type) const;
  Constant address(Symbol target, unsigned addressSpace = 0) const;
  Constant bytes(llvm::StringRef data) const;
  Constant aggregate(Type type, llvm::ArrayRef<Constant> elements) const;

  detail::ModuleStorage &storage() const { return *data; }

private:
  std::unique_ptr<detail::ModuleStorage> data;
};

/// The fields of an op that is yet to be made, by their numbers in its OpInfo. The operand structs
/// turn into one; code that handles any op fills one in itself.
class OpState {
public:
  explicit OpState(OpCode kind) : opCode(kind) {}
  /// The fields that `op` has now.
  explicit OpState(Op op);
  OpCode code() const { return opCode; }

  /// Sets a field, or appends to it if it is a list.
  template <typename T> void add(unsigned field, const T &item) {
    if constexpr (std::is_same_v<T, Successor>) {
      add(field, item.block);
      for (const Value argument : item.arguments)
        entries.push_back({argument.id(), argument.tables(), uint8_t(field), true});
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      entries.push_back({static_cast<detail::Word>(item), nullptr, uint8_t(field), false});
    } else if constexpr (std::derived_from<T, detail::Handle<T>>) {
      entries.push_back({item.id(), item.tables(), uint8_t(field), false});
    } else {
      entries.push_back({item.word(), nullptr, uint8_t(field), false});
    }
  }
  template <typename Range> void addAll(unsigned field, const Range &items) {
    for (const auto &item : items)
      add(field, item);
  }
  /// Makes the field absent.
  void clear(unsigned field);

private:
  friend class Builder;
  struct Entry {
    detail::Word word;
    const detail::Unit *unit; // of a value or block
    uint8_t field;
    bool passedToSuccessor;
  };
  OpCode opCode;
  llvm::SmallVector<Entry, 16> entries;
};

#include <davit/generated/Ops.inc>

} // namespace davit
