#include "lower/gpu/CallEffects.h"

#include "lower/gpu/Forks.h"

namespace davit::gpu {

llvm::Function *finalCallee(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  llvm::Function *callee = call && !isFork(*call) ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && !callee->isInterposable() ? callee : nullptr;
}

CallEffects::CallEffects(llvm::Module &module) {
  for (const llvm::Function &function : module) {
    EffectSet own;
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const llvm::Function *callee = finalCallee(instruction))
        summaries.inherit(&function, callee);
      else
        own |= of(instruction);
    summaries[&function] = own;
  }
  summaries.solve();
}

EffectSet CallEffects::of(const llvm::Instruction &instruction) const {
  if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && isFork(*call))
    return atomicEffects | Effect::Forks;
  const llvm::Function *callee = finalCallee(instruction);
  return callee && summaries.contains(callee) ? inside(*callee) : effectsOf(instruction);
}

} // namespace davit::gpu
