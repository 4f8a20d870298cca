// A fork is the call that stands for a parallel region until it is known who reaches it: a call of
// the region's body with the captured values, whose operand bundle holds the number of threads.

#pragma once

#include "lower/gpu/CallEffects.h"

namespace davit::gpu {

/// Emits a parallel region whose threads each call `body`. `threads` is an i32; 0 is the default.
void emitFork(llvm::IRBuilderBase &ir, llvm::Function *body, llvm::ArrayRef<llvm::Value *> captures,
              llvm::Value *threads);
bool isFork(const llvm::CallBase &call);
llvm::SmallVector<llvm::CallInst *> forksIn(llvm::Function &function);
llvm::Value *threadsOf(const llvm::CallInst &fork);
/// The most threads that `fork` may ask for; 0 stands for the default.
uint32_t mostThreadsOf(const llvm::CallInst &fork);

class ForkExpander {
public:
  /// Replaces the forks of `function` by calls of the device runtime.
  void expand(llvm::Function &function, TeamCode code, bool isKernel);

  /// The function through which a Generic kernel's workers run `body`.
  llvm::Function *wrapperOf(llvm::Function *body);
  /// What the main thread hands its workers to have them run `body`. For a region in a called
  /// function that is the wrapper's address, which a kernel of any file can call. A kernel's own
  /// region has a number instead, because ptxas copies each function whose address is taken into
  /// each kernel that calls through a pointer.
  llvm::Constant *tokenOf(llvm::Function *body);

private:
  void emitForWorkers(llvm::IRBuilder<> &ir, llvm::CallInst &fork);

  llvm::Constant *arguments = nullptr; ///< Where a main thread leaves them for its workers.
  llvm::DenseMap<llvm::Function *, llvm::Function *> wrappers;
  llvm::DenseMap<llvm::Function *, int64_t> numbers; ///< Negative, unlike any wrapper's address.
};

} // namespace davit::gpu
