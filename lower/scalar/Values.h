// Small values that emitters of every kind need, and that IRBuilder has no one call for.

#pragma once

#include <llvm/IR/IRBuilder.h>

namespace davit {

inline llvm::Constant *nullPointer(llvm::IRBuilderBase &b) {
  return llvm::ConstantPointerNull::get(b.getPtrTy());
}

/// A `select` that folds when its condition is known.
inline llvm::Value *choose(llvm::IRBuilderBase &b, llvm::Value *condition, llvm::Value *ifTrue,
                           llvm::Value *ifFalse) {
  if (const auto *known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isOne() ? ifTrue : ifFalse;
  return b.CreateSelect(condition, ifTrue, ifFalse);
}

} // namespace davit
