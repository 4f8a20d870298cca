#include "lower/gpu/GpuPlatform.h"

#include "analysis/Constructs.h"
#include "analysis/KnownFunctions.h"
#include "ir/Queries.h"
#include "lower/device/DeviceFormat.h"
#include "lower/device/Uses.h"
#include "lower/gpu/Forks.h"
#include "lower/gpu/Spread.h"
#include "lower/openmp/Atomics.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/Loops.h"
#include "lower/openmp/Schedules.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Aliasing.h"

namespace davit {
namespace {

bool isTooWide(Type type) {
  return type && type.scalar().is(Type::Float) && type.scalar().bits() > 64;
}

/// A GPU can load, store and pass floats wider than 64 bits, but cannot compute with them.
bool computesTooWide(Op op) {
  if (isAnyOf<LoadOp, StoreOp, ExtractValueOp, InsertValueOp, BitCastOp, CallOp>(op) ||
      op.has(Trait::Terminator))
    return false;
  return (op.result() && isTooWide(op.result().type())) ||
         anyOperand(op, [](Value operand) { return isTooWide(operand.type()); });
}

bool usesThreadLocal(Op op) {
  return anyOperand(op, [&](Value operand) {
    return operand.symbol() && op.module().lookup(operand.symbol()).as<GlobalOp>().threadLocal();
  });
}

bool isOtherInputOrOutput(llvm::StringRef callee) {
  return callee.consume_front("_FortranAioBegin")
             ? !llvm::is_contained({"ExternalListOutput", "ExternalFormattedOutput", "Flush"},
                                   callee)
             : callee == "_FortranAioOutputNamelist";
}

/// Empty if a GPU can run the op. Calls of functions that another file might define are left to the
/// device link step.
std::string whatCannotRun(Op op) {
  if (op.has(Trait::Mpi))
    return ("'" + op.mnemonic() + "'").str();
  if (op.is<ThreadprivateOp>() || CopyinClause(op) || usesThreadLocal(op))
    return "a threadprivate or thread-local variable";
  if (op.is<TeamsOp>() && !op.parent().is<TargetOp>())
    return "an 'omp.teams' that does not stand directly in 'omp.target'";
  if (DetachClause(op))
    return "a task with 'detach'";
  if (computesTooWide(op))
    return "floating-point arithmetic wider than 64 bits";
  const llvm::StringRef callee = op.as<CallOp>().callee().symbol().str();
  if (isOtherInputOrOutput(callee))
    return ("Fortran input and output other than formatted output to a unit ('" + callee + "')")
        .str();
  if (callee == "_FortranAioEnableHandlers") // The kernel does not wait for the host's answer.
    return "a statement with 'iostat', 'iomsg' or 'err'";
  const llvm::StringRef intrinsic = op.as<IntrinsicOp>().intrinsic().str();
  if (op.is<IntrinsicOp>() && !isGpuIntrinsic(intrinsic))
    return ("'" + intrinsic + "'").str();
  return "";
}

/// Code that no kernel of this module reaches may be unused on the device. Only the device link
/// step can tell, so such code gets a call whose name carries the error (see `refusalPrefix`).
void refuse(FunctionLowering &fn, Op op, const std::string &message) {
  fn.poison(op);
  if (fn.module.isKernelCode(op))
    return fn.error(op, message);
  llvm::CallInst *call = fn.b.CreateCall(fn.module.output.getOrInsertFunction(
      format::refusalPrefix.str() + message, fn.b.getVoidTy()));
  noteUse(*call->getCalledFunction(), op.location());
}

void lowerParallel(FunctionLowering &fn, ParallelOp op) {
  Closure closure(fn);
  closure.captureBody(op);
  closure.captureDataSharing(op);
  FunctionLowering body(fn, "parallel",
                        llvm::FunctionType::get(fn.b.getVoidTy(), typesOf(closure.values()), false),
                        op);
  closure.bind(body, body.parameters());
  DataSharing sharing(body, op, Level::Team);
  sharing.enter();
  if (sharing.needsEntryBarrier())
    emitBarrier(body, op);
  body.lowerRegion(op.body());
  sharing.leave();
  body.finish();
  keepObjectsApart(body);

  fn.take<ProcBindClause>(op); // A GPU has no places, so OpenMP gives the clause no effect.
  const auto count = fn.take<NumThreadsClause>(op);
  llvm::Value *threads =
      count ? fn.integer(count.numThreads(), fn.b.getInt32Ty()) : fn.b.getInt32(0);
  if (const auto condition = fn.take<IfClause>(op))
    threads = fn.b.CreateSelect(fn.value(condition.ifExpr()), threads, fn.b.getInt32(1));
  gpu::emitFork(fn.b, body.function, closure.values(), threads);
}

// The teams are the blocks of the launch, so they exist already and the host has sized them.
void lowerTeams(FunctionLowering &fn, TeamsOp op) {
  fn.takeAll<NumTeamsClause, ThreadLimitClause, IfClause>(op);
  DataSharing sharing(fn, op, Level::League);
  sharing.enter();
  fn.lowerRegion(op.body());
  sharing.leave();
}

void runTaskInPlace(FunctionLowering &fn, Op op, llvm::function_ref<void(DataSharing &)> body) {
  fn.takeAll<IfClause, FinalClause, PriorityClause, UntiedClause, MergeableClause, DependClause>(
      op);
  DataSharing sharing(fn, op, Level::Thread);
  sharing.enter();
  joinTaskReductions(fn, op);
  body(sharing);
  sharing.leave();
}

} // namespace

void GpuPlatform::lower(FunctionLowering &fn, Op op, Emit usual) {
  if (const std::string what = whatCannotRun(op); !what.empty())
    return refuse(fn, op, what + " cannot run on a GPU");
  fn.handle(op, [&] {
    if (op.is<ParallelOp>())
      lowerParallel(fn, op.as<ParallelOp>());
    else if (const Spread plan = planSpread(fn.module.analysis, op))
      lowerSpreadLoop(fn, op, plan);
    else if (op.is<TeamsOp>())
      lowerTeams(fn, op.as<TeamsOp>());
    else if (op.is<TaskOp>())
      runTaskInPlace(fn, op, [&](DataSharing &) { fn.lowerRegion(op.region(0)); });
    // These do nothing: no task is ever pending, and cancellation is off.
    else if (isAnyOf<TaskwaitOp, TaskyieldOp, CancelOp, CancellationPointOp>(op))
      fn.takeAll<DependClause, NowaitClause, IfClause>(op);
    else
      usual();
  });
}

Worker GpuPlatform::worker(FunctionLowering &fn, Level level) {
  if (level != Level::Team)
    return Platform::worker(fn, level);
  return {fn.b.CreateZExt(callRuntime(fn, "omp_get_thread_num"), fn.b.getInt64Ty()),
          fn.b.CreateZExt(callRuntime(fn, "omp_get_num_threads"), fn.b.getInt64Ty())};
}

// The device link step takes the same lock for LLVM's atomic instructions of that width.
bool GpuPlatform::lockWideAtomic(FunctionLowering &fn, const AtomicAccess &access,
                                 Emit plainAccess) {
  const bool totalOrder = access.ordering == llvm::AtomicOrdering::SequentiallyConsistent;
  if (totalOrder)
    fn.b.CreateFence(access.ordering);
  callRuntime(fn, "__davit_lock_address", access.address);
  plainAccess();
  callRuntime(fn, "__davit_unlock_address", access.address);
  if (totalOrder)
    fn.b.CreateFence(access.ordering);
  return true;
}

void GpuPlatform::dispatch(FunctionLowering &fn, Op loop, Range range,
                           llvm::omp::OMPScheduleType kind, llvm::Value *chunk, ChunkBody body) {
  shareByRuntime(fn, loop, range, fn.b.getInt32(uint32_t(kind)), chunk, body);
}

void GpuPlatform::loopTask(FunctionLowering &fn, TaskloopOp op, Range range, Range,
                           const FromCreator &totals) {
  runTaskInPlace(fn, op,
                 [&](DataSharing &copies) { emitTaskIterations(fn, op, copies, range, totals); });
}

} // namespace davit
