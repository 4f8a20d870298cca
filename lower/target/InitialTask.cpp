// Outside any team, an undeferred task is enough, because control variables belong to tasks. Inside
// one, only a new thread leaves the team behind: libomp takes an unknown thread for an initial one.
// But when such a thread ends, libomp also ends its helper threads for good. Where those are in
// use, a team of one stands in: it shares no work with the outer team, though it counts as a level.

#include "lower/target/InitialTask.h"

#include "lower/openmp/Closure.h"
#include "lower/openmp/Runtime.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/scalar/Values.h"
#include "lower/target/TargetTask.h"

namespace davit {
namespace {

/// That of a thread's start routine. Its parameter is a record that begins with such a function.
llvm::FunctionType *routineType(FunctionLowering &fn) {
  return llvm::FunctionType::get(fn.b.getPtrTy(), {fn.b.getPtrTy()}, false);
}

llvm::Function *emitTaskRunner(FunctionLowering &outer, Op op) {
  FunctionLowering fn(outer, "initial_task", routineType(outer), op);
  llvm::Value *record = fn.function->getArg(0);
  emitInOwnTask(fn, callerAt(fn, op), [&] {
    fn.b.CreateCall(routineType(fn), fn.b.CreateLoad(fn.b.getPtrTy(), record), record);
  });
  fn.finish(nullPointer(fn.b));
  return fn.function;
}

/// Gives a new thread the stack that `OMP_STACKSIZE` asks for, if that is more than it would get.
void initializeAttributes(FunctionLowering &fn, llvm::Value *attributes) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *usual = fn.slot(b.getInt64Ty());
  callRuntime(fn, "pthread_attr_init", b.getInt32Ty(), {attributes});
  callRuntime(fn, "pthread_attr_getstacksize", b.getInt32Ty(), {attributes, usual});
  llvm::Value *size =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, b.CreateLoad(b.getInt64Ty(), usual),
                              callRuntime(fn, "kmp_get_stacksize_s", b.getInt64Ty()));
  callRuntime(fn, "pthread_attr_setstacksize", b.getInt32Ty(), {attributes, size});
}

void runOnNewThread(FunctionLowering &fn, llvm::Function *runTask, llvm::Value *record) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *thread = fn.slot(b.getInt64Ty(), "thread");
  constexpr uint64_t attributeWords = 8; // the largest `pthread_attr_t` of a 64-bit system
  llvm::Value *attributes = fn.slot(llvm::ArrayType::get(b.getInt64Ty(), attributeWords));
  initializeAttributes(fn, attributes);
  llvm::Value *status =
      callRuntime(fn, "pthread_create", b.getInt32Ty(), {thread, attributes, runTask, record});
  callRuntime(fn, "pthread_attr_destroy", b.getInt32Ty(), {attributes});
  const auto join = [&] {
    callRuntime(fn, "pthread_join", b.getInt32Ty(),
                {b.CreateLoad(b.getInt64Ty(), thread), nullPointer(fn.b)});
  };
  fn.emitIf(b.CreateIsNull(status), join, [&] { b.CreateCall(runTask, record); });
}

void runInTeamOfOne(FunctionLowering &fn, Op op, llvm::Function *runTask, llvm::Value *record) {
  callRuntimeAt(fn, op, "__kmpc_serialized_parallel", nullptr);
  fn.b.CreateCall(runTask, record);
  callRuntimeAt(fn, op, "__kmpc_end_serialized_parallel", nullptr);
}

/// The one function of the module that starts regions.
llvm::Function *starter(FunctionLowering &outer, Op op) {
  const llvm::StringRef name = "__davit_start_region";
  if (llvm::Function *known = outer.module.output.getFunction(name))
    return known;
  llvm::Function *runTask = emitTaskRunner(outer, op);
  FunctionLowering fn(outer, "start", routineType(outer), op);
  fn.function->setName(name);
  fn.function->addFnAttr(llvm::Attribute::NoInline);

  llvm::Value *record = fn.function->getArg(0);
  llvm::Value *isInRegion = fn.b.CreateIsNotNull(nestingLevel(fn));
  llvm::Value *teams = callRuntime(fn, "omp_get_num_teams", fn.b.getInt32Ty());
  llvm::Value *isInLeague =
      fn.b.CreateICmpSGT(fn.b.CreateMul(teams, teamSize(fn)), fn.b.getInt32(1));
  const auto leaveTeam = [&] {
    if (usesHelperThreads(fn.module))
      runInTeamOfOne(fn, op, runTask, record);
    else
      runOnNewThread(fn, runTask, record);
  };
  fn.emitIf(fn.b.CreateOr(isInRegion, isInLeague), leaveTeam,
            [&] { fn.b.CreateCall(runTask, record); });
  fn.finish(nullPointer(fn.b));
  return fn.function;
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
