// Small pieces of code that emitters of every kind need, and that IRBuilder has no one call for.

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

inline llvm::Value *loadPointer(llvm::IRBuilderBase &b, llvm::Value *address) {
  return b.CreateLoad(b.getPtrTy(), address);
}

inline constexpr auto relaxedOrder = llvm::AtomicOrdering::Monotonic;

inline llvm::LoadInst *atomicLoad(llvm::IRBuilderBase &b, llvm::Type *type, llvm::Value *address,
                                  llvm::AtomicOrdering ordering = relaxedOrder) {
  llvm::LoadInst *load = b.CreateLoad(type, address);
  load->setAtomic(ordering);
  return load;
}

/// Returns `result`, or nothing if that is null.
inline void emitReturn(llvm::IRBuilderBase &b, llvm::Value *result) {
  result ? b.CreateRet(result) : b.CreateRetVoid();
}

/// A struct or an array in memory, whose fields go by their numbers.
struct RecordRef {
  llvm::IRBuilderBase &b;
  llvm::Type *type;
  llvm::Value *address;

  llvm::Value *at(unsigned field) const {
    return type->isArrayTy() ? b.CreateConstGEP1_64(type->getArrayElementType(), address, field)
                             : b.CreateStructGEP(type, address, field);
  }
  llvm::Value *load(unsigned field) const {
    return b.CreateLoad(llvm::GetElementPtrInst::getTypeAtIndex(type, field), at(field));
  }
  void store(unsigned field, llvm::Value *value) const { b.CreateStore(value, at(field)); }
  /// Stores the values in the first fields, and returns the record's address.
  llvm::Value *fill(llvm::ArrayRef<llvm::Value *> values) const {
    for (auto [field, value] : llvm::enumerate(values))
      store(field, value);
    return address;
  }
};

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
