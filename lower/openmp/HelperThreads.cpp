#include "lower/openmp/HelperThreads.h"

#include "lower/openmp/Helpers.h"

namespace davit {
namespace {

llvm::Value *startLock(FunctionLowering &fn) {
  return fn.module.commonGlobal(lockType(fn), "davit.helpers_lock");
}

/// A fact about the process, which once set stays so.
class Flag {
public:
  Flag(FunctionLowering &fn, llvm::StringRef name)
      : b(fn.b), byte(fn.module.commonGlobal(b.getInt8Ty(), name)) {}

  void set() const { b.CreateStore(b.getInt8(1), byte)->setAtomic(llvm::AtomicOrdering::Release); }
  llvm::Value *isClear() const {
    llvm::LoadInst *value = b.CreateLoad(b.getInt8Ty(), byte);
    value->setAtomic(llvm::AtomicOrdering::Acquire);
    return b.CreateIsNull(value);
  }

private:
  llvm::IRBuilder<> &b;
  llvm::Value *byte;
};

Flag hasOtherThreads(FunctionLowering &fn) { return {fn, "davit.other_threads"}; }

/// Whether this is the main thread alone, or one of a team that can start no further threads.
llvm::Value *isQuiet(FunctionLowering &fn) {
  llvm::IRBuilder<> &b = fn.b;
  const auto ask = [&](llvm::StringRef name) { return callRuntime(fn, name, b.getInt32Ty()); };
  const auto isAtMostOne = [&](llvm::StringRef name) {
    return b.CreateICmpSLE(ask(name), b.getInt32(1));
  };
  llvm::Value *process = ask("getpid"), *isMain = b.CreateICmpEQ(ask("gettid"), process);
  llvm::Value *isFlat = isAtMostOne("omp_get_max_active_levels");
  llvm::Value *isLastTeam = b.CreateAnd(isFlat, hasOtherThreads(fn).isClear());
  llvm::Value *isAlone = b.CreateIsNull(ask("omp_get_active_level"));
  llvm::Value *isOneTeam = isAtMostOne("omp_get_num_teams");
  return b.CreateAnd(isOneTeam, b.CreateSelect(isAlone, isMain, isLastTeam));
}

/// libomptarget would otherwise close the device under a region that the program has not awaited.
llvm::Value *emitFinalWait(FunctionLowering &fn, llvm::Argument *) {
  fn.emitIf(fn.b.CreateIsNull(nestingLevel(fn)),
            [&] { callRuntimeAt(fn, Op(), "__kmpc_omp_taskwait", fn.b.getInt32Ty()); });
  return nullptr;
}

llvm::Value *emitAllocation(FunctionLowering &fn, llvm::Argument *) {
  llvm::IRBuilder<> &b = fn.b;
  const Flag started(fn, "davit.helpers_started");
  auto arguments = llvm::to_vector_of<llvm::Value *>(llvm::make_pointer_range(fn.function->args()));
  llvm::Value *task = fn.slot(b.getPtrTy());
  const auto allocate = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Value *> given) {
    b.CreateStore(callRuntime(fn, name, b.getPtrTy(), given), task);
  };
  const auto forTeam = [&] { allocate("__kmpc_omp_task_alloc", arguments); };
  const auto forHelpers = [&] {
    auto all = arguments;
    all.push_back(b.getInt64(-1)); // the device, which the runtime does not read
    allocate("__kmpc_omp_target_task_alloc", all);
  };
  const auto start = [&] {
    forHelpers();
    fn.emitIf(started.isClear(), [&] {
      auto *type = llvm::FunctionType::get(b.getVoidTy(), false);
      callRuntime(fn, "atexit", b.getInt32Ty(),
                  {helper(fn.module, "await_regions", type, emitFinalWait)});
      started.set();
    });
  };
  const auto tryToStart = [&] {
    emitLocked(fn, Op(), startLock(fn), [&] { fn.emitIf(isQuiet(fn), start, forTeam); });
  };
  fn.emitIf(started.isClear(), tryToStart, forHelpers);
  return b.CreateLoad(b.getPtrTy(), task);
}

} // namespace

llvm::Value *allocateTargetTask(FunctionLowering &fn, llvm::ArrayRef<llvm::Value *> arguments) {
  return callHelper(fn, "allocate_target_task", fn.b.getPtrTy(), arguments, emitAllocation);
}

void announceThread(FunctionLowering &fn) {
  emitLocked(fn, Op(), startLock(fn), [&] { hasOtherThreads(fn).set(); });
}

} // namespace davit
