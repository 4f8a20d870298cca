// Small values that emitters of every kind need, and that IRBuilder has no one call for.

#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace davit {

inline llvm::Constant *nullPointer(llvm::IRBuilderBase &b) {
  return llvm::ConstantPointerNull::get(b.getPtrTy());
}

inline llvm::SmallVector<llvm::Type *> typesOf(llvm::ArrayRef<llvm::Value *> values) {
  return llvm::map_to_vector(values, std::mem_fn(&llvm::Value::getType));
}

/// Both are unsigned.
inline llvm::Value *smaller(llvm::IRBuilderBase &b, llvm::Value *lhs, llvm::Value *rhs) {
  return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, lhs, rhs);
}

inline llvm::Value *larger(llvm::IRBuilderBase &b, llvm::Value *lhs, llvm::Value *rhs) {
  return b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, lhs, rhs);
}

/// `value`, or `otherwise` if that is zero or null.
inline llvm::Value *orElse(llvm::IRBuilderBase &b, llvm::Value *value, llvm::Value *otherwise) {
  return b.CreateSelect(b.CreateIsNull(value), otherwise, value);
}

/// A `select` that folds when its condition is known.
inline llvm::Value *choose(llvm::IRBuilderBase &b, llvm::Value *condition, llvm::Value *ifTrue,
                           llvm::Value *ifFalse) {
  if (const auto *known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isOne() ? ifTrue : ifFalse;
  return b.CreateSelect(condition, ifTrue, ifFalse);
}

} // namespace davit
