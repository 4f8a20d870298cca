// The clauses that several scalar ops share, in LLVM's terms.

#pragma once

#include "lower/scalar/Aliasing.h"

namespace davit {

inline llvm::FastMathFlags takeFastMath(FunctionLowering &fn, Op op) {
  const FastMath given = fn.take<FastMathClause>(op).fastMath();
  llvm::FastMathFlags flags;
  flags.setAllowReassoc(has(given, FastMath::Reassoc));
  flags.setNoNaNs(has(given, FastMath::Nnan));
  flags.setNoInfs(has(given, FastMath::Ninf));
  flags.setNoSignedZeros(has(given, FastMath::Nsz));
  flags.setAllowReciprocal(has(given, FastMath::Arcp));
  flags.setAllowContract(has(given, FastMath::Contract));
  flags.setApproxFunc(has(given, FastMath::Afn));
  return flags;
}

inline void takeAliasTypes(FunctionLowering &fn, Op op, llvm::Instruction *access) {
  if (const auto clause = fn.take<AliasClause>(op))
    access->setMetadata(llvm::LLVMContext::MD_tbaa, aliasTag(fn.module, clause.aliasTypes()));
}

inline llvm::AtomicOrdering orderingOf(MemoryOrder order) {
  using Ordering = llvm::AtomicOrdering;
  constexpr Ordering orderings[] = {Ordering::NotAtomic,      Ordering::Monotonic,
                                    Ordering::Acquire,        Ordering::Release,
                                    Ordering::AcquireRelease, Ordering::SequentiallyConsistent};
  return orderings[unsigned(order)];
}

inline void markNontemporal(llvm::Instruction *access) {
  llvm::LLVMContext &context = access->getContext();
  llvm::Constant *one = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1);
  access->setMetadata(llvm::LLVMContext::MD_nontemporal,
                      llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(one)));
}

/// The hint `llvm.loop.<name>`, with or without a value.
llvm::MDNode *loopHint(llvm::LLVMContext &context, const llvm::Twine &name,
                       llvm::Constant *value = nullptr);
void setLoopHints(llvm::Instruction *latch, llvm::ArrayRef<llvm::Metadata *> hints);

} // namespace davit
