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

/// The slot must have a constant size.
inline uint64_t bytesOf(const llvm::AllocaInst &slot) {
  return *slot.getAllocationSize(slot.getDataLayout());
}

inline void eraseLifetimeMarkers(llvm::AllocaInst &slot) {
  for (llvm::User *user : llvm::make_early_inc_range(slot.users()))
    if (auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user))
      marker->eraseFromParent();
}

inline void replaceSlot(llvm::AllocaInst *slot, llvm::Value *storage) {
  eraseLifetimeMarkers(*slot);
  slot->replaceAllUsesWith(storage);
  slot->eraseFromParent();
}

} // namespace davit
