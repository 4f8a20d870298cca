// The values that the body of each outlined construct takes from outside.
// One bottom-up pass over a top-level op finds this for all of its constructs.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>

namespace davit {

/// Whether the value only describes something, such as a map, and has no code of its own. Its
/// users read the operands of its op, so those are what a region that uses it captures.
bool isDescription(Value value);

/// Visits the value or, for a description, the values that it is made of. Skips constants.
void forEachRuntimeValue(Value value, llvm::function_ref<void(Value)> visit);

class Captures {
public:
  explicit Captures(Op topLevel);

  /// The values that the body of an op with the trait `Outlined` uses and does not define, in the
  /// order of their first use.
  llvm::ArrayRef<Value> of(Op outlined) const { return bodies.at(outlined); }

  /// Whether `variable` is a stack slot that nothing can change while a `parallel` that captures
  /// it runs, and that is only ever loaded and stored whole.
  bool isFixedDuringParallel(Value variable) const { return fixedSlots.lookup(variable); }

private:
  struct Scope;
  void visitRegions(Op owner, Scope &scope);
  void visit(Op op, Scope &scope);
  void noteUses(Op op, Scope &scope);

  llvm::DenseMap<Op, llvm::SmallVector<Value>> bodies;
  llvm::DenseMap<Value, bool> fixedSlots;
  /// For each block, the outlined op whose body it belongs to.
  llvm::DenseMap<Block, Op> homes;
};

} // namespace davit
