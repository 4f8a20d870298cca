#include "lower/scalar/DeadStores.h"

#include "lower/core/InstructionEffects.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit {
namespace {

/// LLVM removes assumptions of most other kinds once it sees that they say nothing.
constexpr llvm::StringLiteral guardKind = "dereferenceable_or_null";

/// No other argument reaches the memory of a `noalias` or `byval` parameter.
llvm::SmallVector<unsigned> endangeredParameters(const llvm::Function &function) {
  llvm::SmallVector<unsigned> found;
  unsigned pointers = 0;
  for (const llvm::Argument &parameter : function.args())
    if (parameter.getType()->isPointerTy() && ++pointers > 2 && !parameter.hasNoAliasAttr() &&
        !parameter.hasByValAttr() && !parameter.hasSwiftErrorAttr())
      found.push_back(parameter.getArgNo());
  return found;
}

bool isGuard(const llvm::User *user) {
  const auto *assumption = llvm::dyn_cast<llvm::AssumeInst>(user);
  return assumption && assumption->getOperandBundle(guardKind);
}

bool mayBeWritten(const llvm::Argument &parameter) {
  for (llvm::SmallVector<const llvm::Value *> derived{&parameter}; !derived.empty();) {
    for (const llvm::Use &use : derived.pop_back_val()->uses()) {
      if (llvm::isa<llvm::GetElementPtrInst>(use.getUser()))
        derived.push_back(use.getUser());
      else if (useBy(use).hasAny({AddressUse::Written, AddressUse::Escapes}))
        return true;
    }
  }
  return false;
}

bool isOnlyCalledByRuntime(const llvm::Function &function) {
  return function.hasLocalLinkage() && !function.use_empty() &&
         llvm::all_of(function.users(), [](const llvm::User *user) {
           const auto *call = llvm::dyn_cast<llvm::CallInst>(user);
           return call && call->getCalledOperand()->getName().starts_with("__kmpc_");
         });
}

} // namespace

bool isOpenToDeadStores(const llvm::Function &function) {
  return !endangeredParameters(function).empty();
}

void guardAgainstDeadStores(llvm::Function &function) {
  if (function.empty() || function.hasFnAttribute(llvm::Attribute::Naked) ||
      isOnlyCalledByRuntime(function))
    return;
  for (const unsigned index : endangeredParameters(function)) {
    llvm::Argument *parameter = function.getArg(index);
    parameter->removeAttr(llvm::Attribute::Initializes);
    if (llvm::any_of(parameter->users(), isGuard) || !mayBeWritten(*parameter))
      continue;
    llvm::BasicBlock &entry = function.getEntryBlock();
    llvm::IRBuilder<> b(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    const std::vector<llvm::Value *> noBytes{parameter, b.getInt64(0)};
    b.CreateAssumption(b.getTrue(), llvm::OperandBundleDef(guardKind.str(), noBytes));
  }
}

} // namespace davit
