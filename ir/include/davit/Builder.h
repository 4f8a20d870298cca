// Makes and changes IR.
//
//   Builder b(module);
//   ParallelOperands parallel;
//   parallel.numThreads = b.i32(4);
//   b.createParallel(parallel, [&](llvm::ArrayRef<Value>) { b.createBarrier(); });
//
// The builder leaves all checks to the verifier. It skips a request that it cannot store at all,
// such as an op without an insertion point, and records an error for `verify` to report.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Fills a region, whose entry block has these arguments. If it leaves its last block open, the
/// builder closes that with a `yield` or `return` of nothing. Without one the region is empty.
using BodyBuilder = llvm::function_ref<void(llvm::ArrayRef<Value>)>;

class Builder {
public:
  explicit Builder(Module &target) : ir(target) {}
  Module &module() const { return ir; }

  /// Sets the location of the ops that are created next.
  void setLocation(Location next) { here = next; }
  void setLocation(llvm::StringRef file, uint32_t line, uint32_t column = 0) {
    here = {ir.name(file), line, column};
  }
  Location location() const { return here; }

  /// Sets the insertion point. Top-level ops ignore it, and go to the end of the module.
  void setInsertionPointToEnd(Block block) { current = block, before = {}; }
  void setInsertionPointBefore(Op op) { current = op.block(), before = op; }
  Block insertionBlock() const { return current; }
  /// Adds a block to the region of the insertion point.
  Block createBlock(llvm::ArrayRef<Type> argumentTypes = {});

  /// Constants as operands, for use in any top-level op.
  Value constant(Constant value);
  Value integer(Type type, int64_t value);
  Value floating(Type type, double value);
  Value i1(bool value) { return integer(ir.integerType(1), value ? 1 : 0); }
  Value i32(int32_t value) { return integer(ir.integerType(32), value); }
  Value i64(int64_t value) { return integer(ir.integerType(64), value); }
  Value f64(double value) { return floating(ir.floatType(FloatKind::Double), value); }
  Value address(llvm::StringRef symbol) { return constant(ir.address(ir.symbol(symbol))); }

#include <davit/generated/Builder.inc>

  /// Makes a `host` op whose code `callback` emits, with one region for each body.
  Value createHost(HostOperands operands, HostCallback callback,
                   llvm::ArrayRef<BodyBuilder> bodies = {});

  /// Makes any op, with a body for each of its first regions. The result's type follows from the
  /// fields; `resultType` is for a call of a function that the module does not have yet.
  Op create(const OpState &state, llvm::ArrayRef<BodyBuilder> bodies = {}, Type resultType = {});

  // For readers and passes, which build regions step by step and change what they have built.

  /// Adds a block to a region. The caller gives the argument types, of an entry block too.
  Block appendBlock(Region region, llvm::ArrayRef<Type> argumentTypes = {});
  /// Puts a block last in its region; it must not be the entry.
  void moveToEnd(Block block);
  Value insertArgument(Block block, size_t index, Type type);
  void eraseArgument(Block block, size_t index);
  /// Replaces all the fields of an op, and gives it a result if the fields now call for one.
  void update(Op op, const OpState &state);
  /// Replaces each operand of the op by what `replacement` returns for it.
  void replaceOperands(Op op, llvm::function_ref<Value(Value)> replacement);
  /// Moves an op of the same top-level op to the insertion point.
  void move(Op op);
  /// Takes an op out of its block. Nothing may use its result any more.
  void erase(Op op);
  void setLocation(Op op, Location location);
  void setType(Value value, Type type);
  void setName(Value value, Name name);
  void setName(Block block, Name name);

private:
  void storeFields(Op op, const OpState &state);
  detail::Word localWord(detail::Unit &unit, const OpState::Entry &entry, const FieldInfo &field);
  void fill(Region region, unsigned index, BodyBuilder body);
  void misuse(const llvm::Twine &message);

  Module &ir;
  Location here;
  Block current;
  Op before;
};

} // namespace davit
