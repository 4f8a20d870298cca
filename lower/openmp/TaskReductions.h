// Taskgroups, and the reductions among their tasks. The runtime keeps a copy for each thread, and
// finds it by the address that identifies the variable.

#pragma once

#include "lower/openmp/Recipes.h"

namespace davit {

/// A variable that tasks reduce into.
struct TaskReduction {
  DeclareReductionOp recipe;
  llvm::Value *original;
  /// Where the copies come from, if an `allocate` clause says.
  llvm::Value *allocator = nullptr;
  uint64_t align = 0;
  /// What `init` takes for the original, if `original` is itself a thread's copy.
  llvm::Value *mold = nullptr;
};

/// The variables of one of the op's clauses.
llvm::SmallVector<TaskReduction> taskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes,
                                                List<Value> variables);

void beginTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<TaskReduction> targets);
void endTaskgroup(FunctionLowering &fn, Op op);

/// The address by which the runtime knows the variable.
llvm::Value *keyOf(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *variable);

/// In a task, binds each argument to the running thread's copy of the variable. Without `keys`, the
/// task reads them from the variables.
void joinTaskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes, List<Value> variables,
                        List<Value> arguments, llvm::ArrayRef<llvm::Value *> keys = {});

} // namespace davit
