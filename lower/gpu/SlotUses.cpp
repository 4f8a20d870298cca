#include "lower/gpu/SlotUses.h"

#include "lower/gpu/Forks.h"

#include <llvm/Analysis/ValueTracking.h>

namespace davit::gpu {

using llvm::isa;
using llvm::Value;
using enum AddressUse;

SlotUses::SlotUses(llvm::Module &module) {
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (isa<llvm::AllocaInst>(instruction))
        follow(instruction);
    for (const llvm::Argument &parameter : function.args())
      if (!function.isDeclaration() && parameter.getType()->isPointerTy())
        follow(parameter);
  }
  // A call that writes is guarded, so a store in the callee is made by one thread only.
  uses.solve([](AddressUseSet &argument, AddressUseSet parameter) {
    argument |= parameter.without(Written);
    argument.addIf(parameter.hasAny(Written), WrittenByOne);
  });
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
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&user);
  if (!plain.hasAny(Escapes) || !call || !call->isArgOperand(&use))
    return plain;

  const llvm::Function *callee = call->getCalledFunction();
  const unsigned index = use.getOperandNo();
  if (call->isByValArgument(index))
    return Read;
  if (!callee || index >= callee->arg_size())
    return Escapes;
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
