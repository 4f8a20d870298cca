#include "lower/gpu/SlotUses.h"

#include "lower/gpu/Forks.h"

#include <llvm/Analysis/ValueTracking.h>

namespace davit::gpu {

using llvm::isa;
using llvm::Value;
using enum AddressUse;

SlotUses::SlotUses(llvm::Module &module) {
  const llvm::Function *copyPrivate = module.getFunction("__kmpc_copyprivate");
  if (copyPrivate)
    for (const llvm::User *call : copyPrivate->users())
      copyPrivateLists.insert_range(
          llvm::make_filter_range(call->operand_values(), llvm::IsaPred<llvm::AllocaInst>));
  llvm::SmallVector<const Value *> loaded;
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      if (isa<llvm::AllocaInst>(instruction))
        follow(instruction);
      else if (copyPrivate && isa<llvm::LoadInst>(instruction) &&
               instruction.getType()->isPointerTy())
        follow(*loaded.emplace_back(&instruction));
    }
    for (const llvm::Argument &parameter : function.args())
      if (!function.isDeclaration() && parameter.getType()->isPointerTy())
        follow(parameter);
  }
  // A call that writes is guarded, so a store in the callee is made by one thread only.
  uses.solve([](AddressUseSet &argument, AddressUseSet parameter) {
    argument |= parameter.without(Written);
    argument.addIf(parameter.hasAny(Written), WrittenByOne);
  });
  publishesLoaded = llvm::any_of(loaded, [&](const Value *each) { return has(*each, Published); });
}

void SlotUses::follow(const Value &root) {
  AddressUseSet found;
  llvm::SmallPtrSet<const Value *, 16> seen;
  llvm::SmallVector<const Value *> addresses = {&root};
  while (!addresses.empty()) {
    for (const llvm::Use &use : addresses.pop_back_val()->uses()) {
      if (!isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::AddrSpaceCastInst,
               llvm::BitCastInst>(use.getUser()))
        found |= classify(root, use);
      else if (seen.insert(use.getUser()).second)
        addresses.push_back(use.getUser());
    }
  }
  uses[&root] = found;
}

AddressUseSet SlotUses::classify(const Value &root, const llvm::Use &use) {
  const auto &user = *llvm::cast<llvm::Instruction>(use.getUser());
  const AddressUseSet plain = useBy(use);
  if (plain.hasAny(Written))
    return soleObjectWritten(user) == &root ? Written : WrittenByOne;
  if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&user);
      store && copyPrivateLists.contains(llvm::getUnderlyingObject(store->getPointerOperand())))
    return {Escapes, Published};
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&user);
  if (!plain.hasAny(Escapes) || !call || !call->isArgOperand(&use))
    return plain;

  const llvm::Function *callee = call->getCalledFunction();
  const unsigned index = use.getOperandNo();
  if (call->isByValArgument(index))
    return Read;
  if (!callee || index >= callee->arg_size())
    return Escapes;
  if (callee->getName() == "__kmpc_copyprivate")
    return {Escapes, Published};
  if (isFork(*call) || definedCallee(*call)) {
    uses.inherit(&root, callee->getArg(index));
    return isFork(*call) ? Forked : callee->isInterposable() ? Escapes : Read;
  }
  // A library function keeps no address, but may return one.
  const EffectSet effects = effectsOf(*call);
  if (effects.hasAny(Effect::CallsUnknown) || call->getType()->isPtrOrPtrVectorTy())
    return Escapes;
  return effects.hasAny(Effect::Writes) ? WrittenByOne : Read;
}

} // namespace davit::gpu
