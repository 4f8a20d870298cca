#include "lower/gpu/CallTargets.h"

#include "lower/device/DeviceFormat.h"
#include "lower/gpu/DeviceCalls.h"

namespace davit::gpu {

using llvm::CallBase;
using llvm::Function;

Function *namedCallee(const CallBase &call) {
  return llvm::dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

llvm::StringRef libraryCallee(const llvm::Value &instruction) {
  const auto *call = llvm::dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? namedCallee(*call) : nullptr;
  return callee && callee->isDeclaration() ? callee->getName() : "";
}

CallTargets::CallTargets(llvm::Module &module) {
  for (Function &function : module)
    if (function.hasAddressTaken() && !function.hasFnAttribute(format::starterKey))
      addressed[function.getFunctionType()].push_back(&function);
  for (Function &function : module)
    for (CallBase *call : findAll<CallBase>(function))
      for (const Function *callee : of(*call))
        calls[callee].push_back(call);
}

llvm::SmallVector<Function *, 1> CallTargets::of(const CallBase &call) const {
  if (Function *callee = namedCallee(call))
    return {callee};
  return call.isInlineAsm() ? llvm::SmallVector<Function *, 1>()
                            : addressed.lookup(call.getFunctionType());
}

llvm::ArrayRef<CallBase *> CallTargets::callsOf(const Function &function) const {
  const auto found = calls.find(&function);
  return found == calls.end() ? llvm::ArrayRef<CallBase *>() : found->second;
}

} // namespace davit::gpu
