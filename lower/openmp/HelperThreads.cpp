#include "lower/openmp/HelperThreads.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/Helpers.h"
#include "lower/openmp/TaskLaunch.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

constexpr llvm::StringLiteral constructorName = "start_helper_threads";
// After the constructor that starts libomptarget, and before the program's own.
constexpr int constructorPriority = 102;

llvm::FunctionType *hookType(ModuleLowering &module) {
  return llvm::FunctionType::get(llvm::Type::getVoidTy(module.context), false);
}

/// libomptarget would otherwise close the device under a region that the program has not awaited.
llvm::Value *emitFinalWait(FunctionLowering &fn, llvm::Argument *) {
  fn.emitIf(fn.b.CreateIsNull(nestingLevel(fn)),
            [&] { callRuntimeAt(fn, Op(), "__kmpc_omp_taskwait", fn.b.getInt32Ty()); });
  return nullptr;
}

llvm::Value *emitConstructor(FunctionLowering &fn, llvm::Argument *) {
  const Caller caller = callerAt(fn, Op());
  // The region keeps the program's own team from getting a task queue.
  callRuntimeAt(fn, caller, "__kmpc_serialized_parallel", nullptr);
  emitEmptyTargetTask(fn, caller);
  renewLoneQueue(fn, caller);
  callRuntimeAt(fn, caller, "__kmpc_end_serialized_parallel", nullptr);
  callRuntime(fn, "atexit", fn.b.getInt32Ty(),
              {helper(fn.module, "await_regions", hookType(fn.module), emitFinalWait)});
  return nullptr;
}

} // namespace

void requestHelperThreads(ModuleLowering &module) {
  helper(module, constructorName, hookType(module), emitConstructor);
}

void registerHelperThreads(llvm::Module &module) {
  llvm::Function *constructor = module.getFunction(helperName(constructorName));
  if (constructor && constructor->use_empty())
    llvm::appendToGlobalCtors(module, constructor, constructorPriority);
}

} // namespace davit
