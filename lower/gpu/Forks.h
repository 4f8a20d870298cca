// A fork is the call that stands for a parallel region until it is known who reaches it: a call of
// the region's body with the captured values, whose operand bundle holds the number of threads.

#pragma once

#include "lower/gpu/CallFacts.h"

#include <llvm/IR/IRBuilder.h>

namespace davit::gpu {

bool isFork(const llvm::CallBase &call);
llvm::SmallVector<llvm::CallInst *> forksIn(llvm::Function &function);
/// The most threads that `fork` asks for, if a constant says so; otherwise 0.
uint32_t constantThreadCount(const llvm::CallInst &fork);

class ForkExpander {
public:
  /// Replaces the forks of `function` by calls of the device runtime.
  void expand(llvm::Function &function, TeamCode code);

  /// The function through which a Generic kernel's workers run `body`.
  llvm::Function *wrapperOf(llvm::Function *body);

private:
  void emitForWorkers(llvm::IRBuilder<> &ir, llvm::CallInst &fork);

  llvm::DenseMap<llvm::Function *, llvm::Function *> wrappers;
};

} // namespace davit::gpu
