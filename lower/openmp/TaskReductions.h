// Taskgroups, and the reductions among their tasks. The runtime keeps a copy for each thread, and
// finds it by the address that identifies the variable.

#pragma once

#include "lower/openmp/Recipes.h"

namespace davit {

/// A variable that tasks reduce into.
struct TaskReduction {
  DeclareReductionOp recipe;
  llvm::Value *original;
  Value operand{};
  /// Where the copies come from, if an `allocate` clause says.
  llvm::Value *allocator = nullptr;
  uint64_t align = 0;
  /// What `init` takes for the original, if `original` is itself a thread's copy.
  llvm::Value *mold = nullptr;
};

/// The variables of one of the op's clauses.
llvm::SmallVector<TaskReduction> taskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes,
                                                List<Value> variables);

/// The address by which the runtime knows the variable.
llvm::Value *keyOf(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *variable);

/// In a task, binds the arguments of the op's `in_reduction` and `reduction` clauses to the running
/// thread's copies. `keys` may start with those that the creator has read for `in_reduction`.
void joinTaskReductions(FunctionLowering &fn, Op op, llvm::ArrayRef<llvm::Value *> keys = {});

} // namespace davit
