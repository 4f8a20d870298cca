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
  const Reach reach(module, facts);
  llvm::SmallVector<KernelTraits, 0> traits;
  llvm::SmallVector<Function *> reachingMany;
  llvm::SmallPtrSet<Function *, 8> isKernel;
  for (const GpuKernel &kernel : kernels) {
    traits.push_back(reach.of(*kernel.function));
    isKernel.insert(kernel.function);
    if (kernel.mode == KernelMode::Generic && traits.back().reachesMany)
      reachingMany.push_back(kernel.function);
  }
  const Regions sharedRegions = reach.calledBy(reachingMany);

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

  Function *dispatcher =
      sharedRegions.empty() ? nullptr : createSharedDispatcher(sharedRegions, forks);
  for (auto [kernel, itsTraits] : llvm::zip_equal(kernels, traits))
    emitKernelEntry(kernel, itsTraits, forks, dispatcher, options);
  setFunctionAttributes(module);
}

} // namespace davit
