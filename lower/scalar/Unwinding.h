// An exception must not leave a construct: it would pass through the runtime's frames, or leave a
// lock held. As under clang, it ends the program.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// Whether an exception may come out of the call. None comes out of a library that Davit knows.
bool mayUnwind(const llvm::CallInst &call);

/// Whether the code that is being emitted stands in a construct, or in a recipe for one.
bool isInConstruct(const ModuleLowering &module);

/// Has the program end if the call throws. The call stays a call until `settleUnwinding`, and may
/// be moved, replaced or erased until then.
void forbidUnwinding(ModuleLowering &module, llvm::CallInst &call);

/// Ends the current block with code that ends the program. `caught` may be the value of a landing
/// pad that catches everything. C++'s message then describes that exception.
void emitTermination(FunctionLowering &fn, llvm::Value *caught = nullptr);

/// Turns the calls given to `forbidUnwinding` into invokes, with one landing pad for each function.
void settleUnwinding(ModuleLowering &module);

/// For a GPU, where nothing unwinds: turns invokes into calls, and drops pads and the personality.
void removeUnwinding(llvm::Function &function);

} // namespace davit
