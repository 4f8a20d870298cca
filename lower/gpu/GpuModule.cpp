#include "lower/gpu/GpuModule.h"

#include "lower/gpu/CallFacts.h"
#include "lower/gpu/Forks.h"
#include "lower/gpu/Guards.h"
#include "lower/gpu/KernelEntry.h"
#include "lower/gpu/SlotUses.h"
#include "lower/gpu/TeamStorage.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace davit {
namespace {

using namespace gpu;
using llvm::CallInst;
using llvm::Function;
using FunctionSet = llvm::SetVector<Function *>;

/// The plain calls in `function` of functions that may open a parallel region.
llvm::SmallVector<CallInst *> callsThatFork(Function &function, const CallFacts &facts) {
  llvm::SmallVector<CallInst *> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<CallInst>(&instruction))
      if (!isFork(*call) && facts.of(call->getCalledFunction()).forks)
        calls.push_back(call);
  return calls;
}

/// Adds to `functions` those that they call on the way to a parallel region.
void addCallsThatFork(FunctionSet &functions, const CallFacts &facts) {
  for (size_t i = 0; i < functions.size(); ++i)
    for (CallInst *call : callsThatFork(*functions[i], facts))
      functions.insert(call->getCalledFunction());
}

/// The functions whose team-level code every thread runs: the kernels of the two SPMD modes, and a
/// copy of each function that they call on the way to a parallel region.
FunctionSet cloneForAllThreads(llvm::Module &module, llvm::ArrayRef<GpuKernel> kernels) {
  CallFacts facts(module);
  FunctionSet functions;
  for (const GpuKernel &kernel : kernels)
    if (kernel.mode != KernelMode::Generic)
      functions.insert(kernel.function);
  llvm::DenseMap<Function *, Function *> clones;
  for (size_t i = 0; i < functions.size(); ++i) {
    for (CallInst *call : callsThatFork(*functions[i], facts)) {
      Function *&clone = clones[call->getCalledFunction()];
      if (!clone) {
        llvm::ValueToValueMapTy values;
        clone = llvm::CloneFunction(call->getCalledFunction(), values);
        clone->setName(call->getCalledFunction()->getName() + ".guarded");
        clone->setLinkage(Function::InternalLinkage);
        clone->setComdat(nullptr);
        functions.insert(clone);
      }
      call->setCalledFunction(clone);
    }
  }
  return functions;
}

/// The functions that a Generic kernel's main thread may run, here or from another file.
FunctionSet findMainThreadCode(llvm::Module &module, const FunctionSet &allThreadCode) {
  FunctionSet functions;
  for (Function &function : module)
    if (!function.isDeclaration() && !allThreadCode.contains(&function) &&
        (!function.hasLocalLinkage() || function.hasAddressTaken()))
      functions.insert(&function);
  for (size_t i = 0; i < functions.size(); ++i)
    for (llvm::Instruction &instruction : llvm::instructions(*functions[i]))
      if (auto *call = llvm::dyn_cast<CallInst>(&instruction); call && !isFork(*call))
        if (Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          functions.insert(callee);
  return functions;
}

KernelTraits describe(const GpuKernel &kernel, const CallFacts &facts) {
  KernelTraits traits;
  traits.callsUnknown = facts.of(kernel.function).callsUnknown;
  FunctionSet functions;
  functions.insert(kernel.function);
  addCallsThatFork(functions, facts);
  for (Function *function : functions)
    for (CallInst *fork : forksIn(*function)) {
      traits.regions.insert(fork->getCalledFunction());
      traits.mostThreads = std::max(traits.mostThreads, constantThreadCount(*fork));
    }
  return traits;
}

/// Any function may come to hold a barrier, which the optimizer must not move under a condition.
/// And what was said about the host's processor means nothing to another.
void setFunctionAttributes(llvm::Module &module) {
  for (Function &function : module) {
    if (function.isIntrinsic())
      continue;
    function.setConvergent();
    function.setDoesNotThrow();
    for (llvm::StringRef setting : {"target-cpu", "target-features", "tune-cpu", "frame-pointer"})
      function.removeFnAttr(setting);
  }
}

} // namespace

void finishGpuModule(llvm::Module &module, llvm::ArrayRef<GpuKernel> kernels,
                     GpuModuleOptions options) {
  FunctionSet allThreadCode = cloneForAllThreads(module, kernels);
  FunctionSet mainThreadCode = findMainThreadCode(module, allThreadCode);
  CallFacts facts(module);
  llvm::SmallVector<KernelTraits, 0> traits;
  llvm::SmallPtrSet<Function *, 8> isKernel;
  for (const GpuKernel &kernel : kernels) {
    traits.push_back(describe(kernel, facts));
    isKernel.insert(kernel.function);
  }

  llvm::SmallVector<Function *> functions;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    functions.push_back(&function);
    if (facts.of(&function).mayFork())
      copyByValueParameters(function);
  }

  SlotUses uses(module);
  ForkExpander forks;
  for (Function *function : functions) {
    TeamCode code = allThreadCode.contains(function)    ? TeamCode::AllThreads
                    : mainThreadCode.contains(function) ? TeamCode::MainThread
                                                        : TeamCode::None;
    if (code == TeamCode::MainThread && !facts.of(function).mayFork())
      code = TeamCode::None;
    placeSlots(*function, code, isKernel.contains(function), uses);
    if (code == TeamCode::AllThreads)
      guardSideEffects(*function, facts);
    forks.expand(*function, code, isKernel.contains(function));
  }

  for (auto [kernel, itsTraits] : llvm::zip_equal(kernels, traits))
    emitKernelEntry(kernel, itsTraits, forks, options);
  setFunctionAttributes(module);
}

} // namespace davit
