// What surrounds a callback of the host: finding the one that is running, and checking its code.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

struct RunningCallback {
  FunctionLowering &fn;
  HostOp op;
  const RunningCallback *outer;
};

/// The innermost callback that is emitting into the module right now, or null.
const RunningCallback *runningCallback(const llvm::Module &module);

/// Checks the code that the callback has emitted into `block` after `before` (null: all of it) and
/// into the blocks that follow. What breaks a rule is reported, and made safe to outline.
void checkHostCode(const RunningCallback &callback, llvm::ArrayRef<llvm::Value *> operands,
                   llvm::BasicBlock *block, llvm::Instruction *before);

} // namespace davit
