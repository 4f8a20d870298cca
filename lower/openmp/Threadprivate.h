// Globals of which each thread has a copy of its own.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

struct Threadprivate {
  llvm::GlobalValue *original;
  uint64_t size;
  bool isDefinedHere;
};

/// The address of this thread's copy.
llvm::Value *threadprivateAddress(FunctionLowering &fn, Caller caller,
                                  const Threadprivate &variable);

/// For a region with `copyin`, a list of the addresses of this thread's copies.
llvm::Value *listCopyinSources(FunctionLowering &fn, ParallelOp op);
/// Assigns the copies in the primary thread's list to this thread's. A barrier must follow.
void emitCopyin(FunctionLowering &fn, ParallelOp op, llvm::Value *sources);

} // namespace davit
