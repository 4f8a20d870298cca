// Taskgroups, and the reductions among their tasks. The runtime keeps a copy for each thread, and
// finds it by the address that identifies the variable.

#pragma once

#include "lower/openmp/Recipes.h"

namespace davit {

/// Starts a taskgroup that reduces into the `original` of each of `targets`.
void beginTaskgroup(FunctionLowering &fn, Op op, llvm::ArrayRef<Reduction> targets);
void endTaskgroup(FunctionLowering &fn, Op op);

/// The recipes and the variables of a clause, as `beginTaskgroup` takes them.
llvm::SmallVector<Reduction> reductionTargets(FunctionLowering &fn, List<Symbol> recipes,
                                              List<Value> variables);

/// In a task, binds each argument to the running thread's copy of the variable.
void joinTaskReductions(FunctionLowering &fn, Op op, List<Symbol> recipes, List<Value> variables,
                        List<Value> arguments);

} // namespace davit
