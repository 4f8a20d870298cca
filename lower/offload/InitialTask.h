// Runs a target region as a new initial task, on the `cpu` device and on the host. libomp knows
// nothing of the region, and would otherwise let it see the team that encountered it.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// Emits a call of `body` that makes it an initial task: it is in no team, what it sets in the
/// OpenMP runtime ends with it, and the tasks that it starts are done when the call returns.
void emitInitialTaskCall(FunctionLowering &fn, Op op, llvm::Function *body,
                         llvm::ArrayRef<llvm::Value *> arguments);

} // namespace davit
