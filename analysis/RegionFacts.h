// What the body of each outlined construct takes from outside, and what happens inside it.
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

struct BodyFacts {
  /// The values that the body uses and does not define, in the order of their first use.
  llvm::SmallVector<Value> captures;
  /// Whether the body has a task, or a call behind which there could be one.
  bool mayMakeTasks = false;
  /// Whether the body has a `cancel parallel` of its own.
  bool cancelsTeam = false;
};

class RegionFacts {
public:
  explicit RegionFacts(Op topLevel);

  /// The facts of an op that has the trait `Outlined`.
  const BodyFacts &of(Op outlined) const { return bodies.find(outlined)->second; }

  /// Whether `variable` is a stack slot that nothing can change while a `parallel` that captures
  /// it runs, and that is only ever loaded and stored whole.
  bool isFixedDuringParallel(Value variable) const { return fixedSlots.lookup(variable); }

private:
  struct Scope;
  void visitRegions(Op op, Scope &scope);
  void visit(Op op, Scope &scope);
  void noteUses(Op op, Scope &scope);
  void visitOutlined(Op op, Scope &outer);

  llvm::DenseMap<Op, BodyFacts> bodies;
  llvm::DenseMap<Value, bool> fixedSlots;
  /// For each block, the outlined op whose body it belongs to.
  llvm::DenseMap<Block, Op> homes;
};

} // namespace davit
