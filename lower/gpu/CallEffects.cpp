#include "lower/gpu/CallEffects.h"

#include "lower/gpu/Forks.h"

namespace davit::gpu {

llvm::Function *definedCallee(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function *callee = call && !isFork(*call) ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

CallEffects::CallEffects(llvm::Module &module) {
  for (const llvm::Function &function : module) {
    EffectSet own;
    for (const llvm::Instruction &instruction : llvm::instructions(function)) {
      const llvm::Function *callee = definedCallee(instruction);
      if (callee)
        summaries.inherit(&function, callee);
      if (!callee || callee->isInterposable())
        own |= of(instruction);
    }
    summaries[&function] = own;
  }
  summaries.solve();
}

EffectSet CallEffects::of(const llvm::Instruction &instruction) const {
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && isFork(*call))
    return atomicEffects | Effect::Forks;
  const llvm::Function *callee = definedCallee(instruction);
  if (!callee)
    return effectsOf(instruction);
  const bool isKnown = summaries.contains(callee) && !callee->isInterposable();
  return inside(*callee) | (isKnown ? EffectSet() : Effect::CallsUnknown);
}

} // namespace davit::gpu
