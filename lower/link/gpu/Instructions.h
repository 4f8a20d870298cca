// What the rewrites of single instructions share.

#pragma once

#include "lower/gpu/DeviceCalls.h"

#include <llvm/IR/IntrinsicInst.h>

namespace davit::gpu {

struct MemoryOperand {
  llvm::Value *address;
  llvm::Type *type;
  llvm::Align alignment;
};

/// What a load, store, `atomicrmw` or `cmpxchg` accesses.
inline MemoryOperand operandOf(llvm::Instruction *access) {
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(access))
    return {update->getPointerOperand(), update->getType(), update->getAlign()};
  if (auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(access))
    return {exchange->getPointerOperand(), exchange->getNewValOperand()->getType(),
            exchange->getAlign()};
  return {llvm::getLoadStorePointerOperand(access), llvm::getLoadStoreType(access),
          llvm::getLoadStoreAlignment(access)};
}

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
