// Outside any team, an undeferred task is enough, because control variables belong to tasks. Inside
// one, only a new thread leaves the team behind: libomp takes an unknown thread for an initial one.
// Such a thread must not end: libomp would free task memory that the other threads of its teams
// still have in their free lists. So it waits in a pool for another region.

#include "lower/offload/InitialTask.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/runtime/Runtime.h"

namespace davit {
namespace {

/// The type of a thread's start routine. It takes a record whose first member is such a routine.
llvm::FunctionType *routineType(FunctionLowering &fn) {
  return llvm::FunctionType::get(fn.b.getPtrTy(), {fn.b.getPtrTy()}, false);
}

llvm::Function *emitRoutine(FunctionLowering &outer, Op op, llvm::StringRef suffix,
                            llvm::function_ref<void(FunctionLowering &, llvm::Value *)> body) {
  FunctionLowering fn(outer, suffix, routineType(outer), op);
  body(fn, fn.function->getArg(0));
  fn.finish(nullPointer(fn.b));
  return fn.function;
}

llvm::Function *emitTaskRunner(FunctionLowering &outer, Op op) {
  return emitRoutine(outer, op, "initial_task", [&](FunctionLowering &fn, llvm::Value *record) {
    emitInOwnTask(fn, callerAt(fn, op), [&] {
      fn.b.CreateCall(routineType(fn), fn.b.CreateLoad(fn.b.getPtrTy(), record), record);
    });
  });
}

/// Returns whether the thread could be started.
llvm::Value *startThread(FunctionLowering &fn, llvm::Value *thread, llvm::Function *routine,
                         llvm::Value *argument) {
  llvm::IRBuilder<> &b = fn.b;
  constexpr uint64_t attributeWords = 8; // the largest `pthread_attr_t` of a 64-bit system
  llvm::Value *attributes = fn.slot(llvm::ArrayType::get(b.getInt64Ty(), attributeWords));
  llvm::Value *usual = fn.slot(b.getInt64Ty());
  callRuntime(fn, "pthread_attr_init", {attributes});
  callRuntime(fn, "pthread_attr_getstacksize", {attributes, usual});
  // The thread gets the stack that `OMP_STACKSIZE` asks for, if that is more than the default.
  llvm::Value *size =
      larger(b, b.CreateLoad(b.getInt64Ty(), usual), callRuntime(fn, "kmp_get_stacksize_s"));
  callRuntime(fn, "pthread_attr_setstacksize", {attributes, size});
  llvm::Value *status = callRuntime(fn, "pthread_create", {thread, attributes, routine, argument});
  callRuntime(fn, "pthread_attr_destroy", {attributes});
  return b.CreateIsNull(status);
}

/// The record of one pooled thread. The thread releases its mutex only inside `pthread_cond_wait`.
/// So once a region has ended, it runs none of the module's code, and the module may be unloaded.
class Servant {
public:
  enum Field : uint8_t { NextIdle, Work, Thread, Process, Mutex, HasWork, IsDone };

  Servant(FunctionLowering &user, llvm::Value *record) : fn(user), address(record) {}

  static llvm::StructType *type(llvm::IRBuilderBase &b) {
    // The largest mutex or condition variable of a 64-bit system.
    llvm::Type *opaque = llvm::ArrayType::get(b.getInt64Ty(), 8);
    return llvm::StructType::get(b.getPtrTy(), b.getPtrTy(), b.getInt64Ty(), b.getInt32Ty(), opaque,
                                 opaque, opaque);
  }
  llvm::Value *at(Field field) const { return fn.b.CreateStructGEP(type(fn.b), address, field); }
  llvm::Value *load(Field field) const { return fn.b.CreateLoad(fn.b.getPtrTy(), at(field)); }
  void lock() const { callRuntime(fn, "pthread_mutex_lock", {at(Mutex)}); }
  void unlock() const { callRuntime(fn, "pthread_mutex_unlock", {at(Mutex)}); }
  /// `work` is a region's record for `HasWork`, and null for `IsDone`.
  void announce(Field condition, llvm::Value *work) const {
    fn.b.CreateStore(work, at(Work));
    callRuntime(fn, "pthread_cond_signal", {at(condition)});
  }
  void await(Field condition) const {
    const auto isPending = [&] {
      return condition == HasWork ? fn.b.CreateIsNull(load(Work))
                                  : fn.b.CreateIsNotNull(load(Work));
    };
    fn.emitWhile(isPending,
                 [&] { callRuntime(fn, "pthread_cond_wait", {at(condition), at(Mutex)}); });
  }
  /// The child of a `fork` inherits the records, but not their threads.
  llvm::Value *isAlive() const {
    return fn.b.CreateICmpEQ(fn.b.CreateLoad(fn.b.getInt32Ty(), at(Process)),
                             callRuntime(fn, "getpid"));
  }
  /// Returns whether the thread could be started.
  llvm::Value *start(llvm::Function *routine) const {
    fn.b.CreateStore(callRuntime(fn, "getpid"), at(Process));
    fn.b.CreateStore(nullPointer(fn.b), at(Work));
    callRuntime(fn, "pthread_mutex_init", {at(Mutex), nullPointer(fn.b)});
    for (const Field condition : {HasWork, IsDone})
      callRuntime(fn, "pthread_cond_init", {at(condition), nullPointer(fn.b)});
    return startThread(fn, at(Thread), routine, address);
  }

private:
  FunctionLowering &fn;
  llvm::Value *address;
};

llvm::Function *emitServing(FunctionLowering &outer, Op op, llvm::Function *runTask) {
  return emitRoutine(outer, op, "serve", [&](FunctionLowering &fn, llvm::Value *record) {
    const Servant self(fn, record);
    const auto serve = [&] {
      self.await(Servant::HasWork);
      fn.b.CreateCall(runTask, self.load(Servant::Work));
      self.announce(Servant::IsDone, nullPointer(fn.b));
    };
    self.lock();
    fn.emitWhile([&] { return fn.b.getTrue(); }, serve);
  });
}

void runOnPooledThread(FunctionLowering &fn, Op op, llvm::Function *runTask, llvm::Value *record) {
  llvm::IRBuilder<> &b = fn.b;
  // The pool is the module's own, because its threads run the module's code.
  llvm::Value *firstIdle =
      fn.module.createVariable(nullPointer(b), "davit.idle", llvm::GlobalValue::InternalLinkage);
  llvm::Value *lock = fn.module.commonGlobal(lockType(fn), "davit.idle_lock");
  llvm::Value *chosen = fn.slot(b.getPtrTy());
  emitLocked(fn, op, lock, [&] {
    llvm::Value *idle = b.CreateLoad(b.getPtrTy(), firstIdle);
    b.CreateStore(nullPointer(b), chosen);
    fn.emitIf(b.CreateIsNotNull(idle), [&] {
      const Servant first(fn, idle);
      b.CreateStore(first.load(Servant::NextIdle), firstIdle);
      b.CreateStore(b.CreateSelect(first.isAlive(), idle, nullPointer(b)), chosen);
    });
  });
  fn.emitIf(b.CreateIsNull(b.CreateLoad(b.getPtrTy(), chosen)), [&] {
    llvm::Value *fresh =
        callRuntime(fn, "malloc", {b.getInt64(fn.module.sizeOf(Servant::type(b)))});
    b.CreateStore(fresh, chosen);
    fn.emitIf(b.CreateNot(Servant(fn, fresh).start(emitServing(fn, op, runTask))), [&] {
      callRuntime(fn, "free", {fresh});
      b.CreateRet(b.CreateCall(runTask, record));
    });
  });
  llvm::Value *address = b.CreateLoad(b.getPtrTy(), chosen);
  const Servant servant(fn, address);
  servant.lock();
  servant.announce(Servant::HasWork, record);
  servant.await(Servant::IsDone);
  servant.unlock();
  emitLocked(fn, op, lock, [&] {
    b.CreateStore(b.CreateLoad(b.getPtrTy(), firstIdle), servant.at(Servant::NextIdle));
    b.CreateStore(address, firstIdle);
  });
}

/// The one function of the module that starts regions.
llvm::Function *starter(FunctionLowering &outer, Op op) {
  const llvm::StringRef name = "__davit_start_region";
  if (llvm::Function *known = outer.module.output.getFunction(name))
    return known;
  llvm::Function *runTask = emitTaskRunner(outer, op);
  return emitRoutine(outer, op, "start", [&](FunctionLowering &fn, llvm::Value *record) {
    fn.function->setName(name);
    fn.function->addFnAttr(llvm::Attribute::NoInline);
    llvm::Value *isInRegion = fn.b.CreateIsNotNull(nestingLevel(fn));
    llvm::Value *teams = callRuntime(fn, "omp_get_num_teams");
    llvm::Value *isInLeague =
        fn.b.CreateICmpSGT(fn.b.CreateMul(teams, teamSize(fn)), fn.b.getInt32(1));
    fn.emitIf(
        fn.b.CreateOr({isInRegion, isInLeague, hasLoneQueue(fn, callerAt(fn, op))}),
        [&] { runOnPooledThread(fn, op, runTask, record); },
        [&] { fn.b.CreateCall(runTask, record); });
  });
}

} // namespace

void emitInitialTaskCall(FunctionLowering &fn, Op op, llvm::Function *body,
                         llvm::ArrayRef<llvm::Value *> arguments) {
  FunctionLowering entry(fn, "target_entry", routineType(fn), op);
  Closure closure(fn);
  closure.add(entry.function);
  for (llvm::Value *argument : arguments)
    closure.add(argument);
  const llvm::SmallVector<llvm::Value *> arrived = closure.load(entry, entry.function->getArg(0));
  entry.b.CreateCall(body, llvm::ArrayRef(arrived).drop_front());
  entry.finish(nullPointer(entry.b));

  llvm::AllocaInst *record = fn.slot(closure.recordType(), "captures");
  fn.b.CreateLifetimeStart(record);
  closure.store(record);
  fn.b.CreateCall(starter(fn, op), record);
  fn.b.CreateLifetimeEnd(record);
}

} // namespace davit
