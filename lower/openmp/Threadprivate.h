// Globals of which each thread has a copy of its own.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

/// The address of this thread's copy of the global that `variable` names.
llvm::Value *threadprivateAddress(FunctionLowering &fn, Op op, Value variable);

/// Assigns the primary thread's copies, at `primaries`, to this thread's. A barrier must follow.
void emitCopyin(FunctionLowering &fn, ParallelOp op, llvm::ArrayRef<llvm::Value *> primaries);

} // namespace davit
