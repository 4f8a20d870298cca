// The walk that the rewrites of single instructions share.

#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {

/// `emit` gives the value that takes an instruction's place, or null to keep the instruction.
inline void replaceInstructions(llvm::Module &module,
                                llvm::function_ref<llvm::Value *(llvm::Instruction &)> emit) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (llvm::Value *replacement = emit(instruction)) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
}

} // namespace davit::gpu
