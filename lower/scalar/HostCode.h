// Checks the code that a callback of the host has emitted.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// Checks the code in `block` after `before` (null: all of it), and in the blocks that follow. What
/// breaks a rule is reported, and made safe to outline.
void checkHostCode(FunctionLowering &fn, HostOp op, llvm::ArrayRef<llvm::Value *> operands,
                   llvm::BasicBlock *block, llvm::Instruction *before);

} // namespace davit
