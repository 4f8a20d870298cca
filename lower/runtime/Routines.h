// Calls of the `omp_*` routines. They go through helpers that find the routine of LLVM's runtime,
// which is the one that knows Davit's threads, even if the process has loaded libgomp first.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// What to call in place of `declared` for Davit's own purposes. That is `declared` itself unless
/// it is a routine of the runtime.
llvm::Value *ownRoutine(ModuleLowering &module, llvm::Value *declared);

/// The same for a call that the program makes. In a parallel region of libgomp's, questions about
/// the team are still put to libgomp.
llvm::Value *programRoutine(ModuleLowering &module, llvm::Value *declared);

/// The same for an address that the program takes. All modules agree on it.
llvm::Constant *programAddress(ModuleLowering &module, llvm::GlobalValue *declared);

/// Hides the thread's innermost parallel region from the routines that the program calls, and sets
/// its thread limit, an i32. lower/openmp/HiddenRegion.h says why.
void hideRegion(FunctionLowering &fn, Caller caller, llvm::Value *threadLimit);

} // namespace davit
