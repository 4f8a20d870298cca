#include "lower/core/InstructionEffects.h"

#include "analysis/KnownFunctions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

/// Whether the instruction only informs the optimizer, or saves or restores the stack pointer.
bool isBookkeeping(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                       intrinsic->getIntrinsicID() == llvm::Intrinsic::stacksave ||
                       intrinsic->getIntrinsicID() == llvm::Intrinsic::stackrestore);
}

} // namespace

EffectSet effectsOf(const Instruction &instruction) {
  if (isBookkeeping(instruction))
    return {};
  if (llvm::isa_and_nonnull<llvm::AllocaInst>(soleObjectWritten(instruction)))
    return isa<llvm::MemTransferInst>(instruction) ? Effect::Reads : EffectSet();
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  if (call && !isa<llvm::IntrinsicInst>(call)) {
    const llvm::Function *callee = call->getCalledFunction();
    return callee && callee->isDeclaration() ? libraryEffects(callee->getName())
                                             : Effect::CallsUnknown;
  }
  EffectSet effects = instruction.isAtomic() ? atomicEffects : EffectSet();
  effects.addIf(instruction.mayReadFromMemory(), Effect::Reads);
  effects.addIf(instruction.mayWriteToMemory(), Effect::Writes);
  effects.addIf(call && call->isConvergent(), Effect::Synchronizes);
  effects.addIf(isa<llvm::FenceInst>(instruction), Effect::Fences);
  return effects;
}

AddressUseSet useBy(const llvm::Use &operand) {
  const auto &user = *llvm::cast<Instruction>(operand.getUser());
  const unsigned index = operand.getOperandNo();
  const AddressUseSet atomic = user.isAtomic() ? AddressUse::Atomic : AddressUseSet();
  if (isa<llvm::ICmpInst>(user) || isBookkeeping(user))
    return {};
  if (isa<llvm::LoadInst>(user) || (isa<llvm::MemIntrinsic>(user) && index != 0))
    return atomic | AddressUse::Read;
  const bool isUpdate = isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemIntrinsic>(user);
  if (isUpdate ? index == 0
               : isa<llvm::StoreInst>(user) && index == llvm::StoreInst::getPointerOperandIndex())
    return atomic | AddressUse::Written;
  // libatomic's functions take a size, and then the address.
  const auto *call = dyn_cast<llvm::CallInst>(&user);
  const llvm::StringRef callee = call && index == 1 ? call->getCalledOperand()->getName() : "";
  if (isLibatomicFunction(callee))
    return {AddressUse::Atomic, callee == "__atomic_load" ? AddressUse::Read : AddressUse::Written};
  return AddressUse::Escapes;
}

const llvm::Value *addressWritten(const Instruction &instruction) {
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerOperand();
  const auto *intrinsic = dyn_cast<llvm::MemIntrinsic>(&instruction);
  return intrinsic ? intrinsic->getRawDest() : nullptr;
}

const llvm::Value *soleObjectWritten(const Instruction &instruction) {
  const llvm::Value *address = addressWritten(instruction);
  if (!address || instruction.isAtomic() || instruction.isVolatile())
    return nullptr;
  llvm::SmallVector<const llvm::Value *, 2> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return objects.size() == 1 ? objects.front() : nullptr;
}

bool isOnlyAccessed(const llvm::Value *pointer) {
  for (llvm::SmallVector<const llvm::Value *> derived{pointer}; !derived.empty();) {
    for (const llvm::Use &use : derived.pop_back_val()->uses()) {
      if (isa<llvm::GetElementPtrInst, llvm::FreezeInst>(use.getUser()))
        derived.push_back(use.getUser());
      else if (!isa<llvm::LoadInst, llvm::StoreInst>(use.getUser()) ||
               useBy(use).hasAny(AddressUse::Escapes))
        return false;
    }
  }
  return true;
}

} // namespace davit
