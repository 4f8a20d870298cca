// Rewrites of an optimized GPU program that only make it faster.

#pragma once

#include <llvm/IR/Module.h>

namespace davit::gpu {

/// Gives a loop's accesses that move in step one offset, which is added to bases that the loop does
/// not change. LLVM would keep a pointer for each, or work each address out anew.
void factorAddresses(llvm::Function &function);

/// For a kernel for `sm_NN` that calls nothing: marks the pointers that can only lead to global
/// memory, and the loads of memory that the kernel does not change.
void refineAccesses(llvm::Function &kernel);

inline void tune(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      refineAccesses(function);
    if (!function.isDeclaration())
      factorAddresses(function);
  }
}

} // namespace davit::gpu
