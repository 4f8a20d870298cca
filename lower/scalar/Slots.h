// Moving a stack slot to other memory, after the code that uses it has been emitted.

#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit {

inline llvm::Value *emitBytesOf(llvm::IRBuilderBase &ir, llvm::AllocaInst &slot) {
  uint64_t each = slot.getDataLayout().getTypeAllocSize(slot.getAllocatedType());
  return ir.CreateMul(ir.CreateZExtOrTrunc(slot.getArraySize(), ir.getInt64Ty()),
                      ir.getInt64(each));
}

inline void replaceSlot(llvm::AllocaInst *slot, llvm::Value *storage) {
  for (llvm::User *user : llvm::make_early_inc_range(slot->users()))
    if (auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user))
      marker->eraseFromParent();
  slot->replaceAllUsesWith(storage);
  slot->eraseFromParent();
}

} // namespace davit
