#include "lower/gpu/GpuModule.h"

#include "lower/gpu/Guards.h"
#include "lower/gpu/KernelEntry.h"
#include "lower/gpu/Stateless.h"
#include "lower/gpu/TeamStorage.h"

#include <llvm/IR/PatternMatch.h>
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
  CallEffects effects(module);
  FunctionSet functions;
  for (const GpuKernel &kernel : kernels)
    if (kernel.mode != KernelMode::Generic)
      functions.insert(kernel.function);
  llvm::DenseMap<Function *, Function *> clones;
  for (size_t i = 0; i < functions.size(); ++i) {
    for (CallInst *call : callsThatFork(*functions[i], effects)) {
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

/// Which functions a Generic kernel's main thread may run, here or from another file.
Summaries<Function *, bool> findMainThreadCode(llvm::Module &module,
                                               const FunctionSet &allThreadCode) {
  Summaries<Function *, bool> isReached;
  for (Function &function : module) {
    isReached[&function] = !allThreadCode.contains(&function) &&
                           (!function.hasLocalLinkage() || function.hasAddressTaken());
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (Function *callee = definedCallee(instruction))
        isReached.inherit(callee, &function);
  }
  isReached.solve();
  return isReached;
}

/// Turns `sext(i + 1)` into `sext(i) + 1` where the sum cannot wrap, so that neighbouring elements
/// share their address arithmetic. Once LLVM has merged such sums, it no longer knows that.
void widenIndices(Function &function) {
  using namespace llvm::PatternMatch;
  for (llvm::SExtInst *wide : findAll<llvm::SExtInst>(function)) {
    auto *sum = llvm::dyn_cast<llvm::BinaryOperator>(wide->getOperand(0));
    llvm::Value *index = nullptr, *step = nullptr;
    const auto constant = m_CombineAnd(m_ConstantInt(), m_Value(step));
    if (!sum || !match(sum, m_CombineOr(m_NSWAdd(m_Value(index), constant),
                                        m_NSWSub(m_Value(index), constant))))
      continue;
    llvm::IRBuilder<> ir(wide);
    wide->replaceAllUsesWith(ir.CreateBinOp(sum->getOpcode(), ir.CreateSExt(index, wide->getType()),
                                            ir.CreateSExt(step, wide->getType())));
    wide->eraseFromParent();
  }
}

/// Makes every function convergent, since it may come to hold a barrier, which the optimizer must
/// not move under a condition. Drops the settings that are meant for the host's processor.
void setFunctionAttributes(llvm::Module &module) {
  for (Function &function : module) {
    if (function.isIntrinsic())
      continue;
    function.setConvergent();
    function.setDoesNotThrow();
    function.removeFnAttr("frame-pointer");
    for (llvm::StringRef setting : processorSettings)
      function.removeFnAttr(setting);
  }
}

} // namespace

void finishGpuModule(llvm::Module &module, llvm::ArrayRef<GpuKernel> kernels,
                     GpuModuleOptions options) {
  FunctionSet allThreadCode = cloneForAllThreads(module, kernels);
  const auto mainThreadCode = findMainThreadCode(module, allThreadCode);
  CallEffects effects(module);
  const Reach reach(module, effects);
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
    if (effects.mayFork(function))
      copyByValueParameters(function);
  }

  TeamStorage storage(module, llvm::map_to_vector(kernels, std::mem_fn(&GpuKernel::function)),
                      options.isEmulated);
  llvm::DenseMap<Function *, TeamCode> teamCode;
  for (Function *function : functions) {
    const bool hasWorkers = mainThreadCode.lookup(function) && effects.mayFork(*function);
    const TeamCode code = allThreadCode.contains(function) ? TeamCode::AllThreads
                          : hasWorkers                     ? TeamCode::MainThread
                                                           : TeamCode::None;
    teamCode[function] = code;
    storage.placeSlots(*function, code);
    if (code == TeamCode::AllThreads)
      guardSideEffects(*function, effects);
  }

  const StatelessKernels stateless(module);
  for (auto [kernel, itsTraits] : llvm::zip_equal(kernels, traits))
    itsTraits.isStateless =
        kernel.mode != KernelMode::Generic && stateless.rewrite(*kernel.function);
  ForkExpander forks;
  for (Function &function : module)
    forks.expand(function, teamCode.lookup(&function), isKernel.contains(&function));

  Function *dispatcher =
      sharedRegions.empty() ? nullptr : createSharedDispatcher(sharedRegions, forks);
  for (auto [kernel, itsTraits] : llvm::zip_equal(kernels, traits))
    emitKernelEntry(kernel, itsTraits, forks, dispatcher, options);
  llvm::for_each(module, widenIndices);
  setFunctionAttributes(module);
}

} // namespace davit
