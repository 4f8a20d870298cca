#include "lower/gpu/CallFacts.h"

#include "analysis/DeviceLibrary.h"
#include "lower/gpu/Forks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {
namespace {

using llvm::CallBase;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;

CallFacts::Facts merge(CallFacts::Facts a, CallFacts::Facts b) {
  return {a.forks || b.forks, a.callsUnknown || b.callsUnknown, a.hasEffects || b.hasEffects,
          a.fences || b.fences};
}

CallFacts::Facts ofDeclaration(const Function &function) {
  if (function.isIntrinsic())
    return {.hasEffects = !function.onlyReadsMemory()};
  LibraryFunction kind = classifyLibraryFunction(function.getName());
  return {.callsUnknown = kind == LibraryFunction::Unknown,
          .hasEffects = kind != LibraryFunction::Pure,
          .fences = function.getName() == "__kmpc_flush"};
}

} // namespace

const llvm::Value *soleObjectWritten(const Instruction &instruction) {
  const llvm::Value *address = nullptr;
  if (const auto *store = dyn_cast<llvm::StoreInst>(&instruction))
    address = store->getPointerOperand();
  else if (const auto *intrinsic = dyn_cast<llvm::MemIntrinsic>(&instruction))
    address = intrinsic->getRawDest();
  if (!address || instruction.isAtomic() || instruction.isVolatile())
    return nullptr;
  llvm::SmallVector<const llvm::Value *, 2> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return objects.size() == 1 ? objects.front() : nullptr;
}

bool isBookkeeping(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                       intrinsic->getIntrinsicID() == llvm::Intrinsic::stacksave ||
                       intrinsic->getIntrinsicID() == llvm::Intrinsic::stackrestore);
}

CallFacts::CallFacts(llvm::Module &module) {
  llvm::SmallVector<const Function *> changed;
  for (const Function &function : module)
    facts[&function] = function.isDeclaration() ? ofDeclaration(function) : Facts();
  for (const Function &function : module) {
    if (function.isDeclaration())
      continue;
    facts[&function] = ofOwnCode(function);
    changed.push_back(&function);
  }
  // A function changes at most once for each fact, so this is linear.
  while (!changed.empty()) {
    const Function *callee = changed.pop_back_val();
    for (const llvm::User *user : callee->users()) {
      const auto *call = dyn_cast<CallBase>(user);
      if (!call || call->getCalledFunction() != callee || isFork(*call))
        continue;
      Facts &caller = facts[call->getFunction()];
      if (Facts merged = merge(caller, of(callee)); merged != caller) {
        caller = merged;
        changed.push_back(call->getFunction());
      }
    }
  }
}

CallFacts::Facts CallFacts::ofOwnCode(const Function &function) const {
  Facts own;
  for (const Instruction &instruction : llvm::instructions(function)) {
    own.hasEffects |= hasEffects(instruction);
    own.fences |= llvm::isa<llvm::FenceInst>(instruction);
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      own.forks |= isFork(*call);
      own.fences |= !isFork(*call) && of(call->getCalledFunction()).fences;
      own.callsUnknown |= !isFork(*call) && of(call->getCalledFunction()).callsUnknown;
    }
  }
  return own;
}

CallFacts::Facts CallFacts::of(const Function *function) const {
  if (!function)
    return {.callsUnknown = true, .hasEffects = true};
  auto found = facts.find(function);
  if (found != facts.end())
    return found->second;
  return function->isDeclaration() ? ofDeclaration(*function) : Facts{.hasEffects = true};
}

bool CallFacts::hasEffects(const Instruction &instruction) const {
  if (isBookkeeping(instruction) ||
      llvm::isa_and_nonnull<llvm::AllocaInst>(soleObjectWritten(instruction)))
    return false;
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return of(call->getCalledFunction()).hasEffects;
  // An atomic load counts too: threads that each did it could get different values.
  return instruction.mayWriteToMemory() || instruction.isAtomic();
}

} // namespace davit::gpu
