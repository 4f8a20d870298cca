#include "lower/offload/TargetTask.h"

#include "lower/offload/Offloading.h"
#include "lower/openmp/Dependences.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/runtime/Helpers.h"
#include "runtime-shims/maps/Interface.h"

namespace davit {
namespace {

/// Hands `body` to the map runtime, whose own threads wait for the device in place of the team's.
void emitJob(FunctionLowering &fn, Op op, const Closure &closure, TargetTaskBody body) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Function *job =
      emitProcedure(fn, op, "job", 1, [&](FunctionLowering &in, llvm::Argument *record) {
        body(in, closure.load(in, record));
      });

  llvm::Value *device = emitDevice(fn, op);
  if (const IfClause clause{op})
    device = b.CreateSelect(fn.value(clause.ifExpr()), device, b.getInt64(maps::initialDevice));
  llvm::AllocaInst *captures = fn.slot(closure.recordType(), "captures");
  b.CreateLifetimeStart(captures);
  closure.store(captures);
  const Dependences::Records dependences = Dependences(fn, op).emitRecords();
  callRuntimeAt(fn, op, "__davit_defer",
                {device, job, captures, b.getInt64(fn.module.sizeOf(closure.recordType())),
                 b.getInt64(captures->getAlign().value()), dependences.count, dependences.first});
  b.CreateLifetimeEnd(captures);
}

} // namespace

void emitTargetTask(FunctionLowering &fn, Op op, llvm::ArrayRef<llvm::Value *> captured,
                    TargetTaskBody body) {
  const bool hasDependences = bool(fn.take<DependClause>(op));
  const bool isDeferred = bool(fn.take<NowaitClause>(op));
  const bool reduces = bool(fn.take<InReductionClause>(op));
  if (isGpu(fn.module.device) || !(hasDependences || isDeferred || reduces))
    return body(fn, captured);

  Closure closure(fn);
  for (llvm::Value *value : captured)
    closure.add(value);
  const auto capture = [&](Value value) { closure.capture(value); };
  op.forEachOperand([&](Value operand) { forEachRuntimeValue(operand, capture); });

  const auto run = [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> arrived) {
    body(task, arrived.take_front(captured.size()));
  };
  // A job cannot join a task reduction, which has copies only for the threads of its own team.
  if (isDeferred && launchesOnGpu(fn.module) && !reduces)
    return emitJob(fn, op, closure, run);
  emitTask(fn, op, {.deferred = isDeferred ? nullptr : fn.b.getFalse()}, closure,
           [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> arrived, DataSharing *) {
             run(task, arrived);
           });
}

llvm::Value *emitDevice(FunctionLowering &fn, Op op) {
  const DeviceClause clause{op};
  if (!clause)
    return fn.b.getInt64(maps::defaultDevice);
  llvm::Value *number = fn.integer(clause.device(), fn.b.getInt64Ty());
  return number == fn.b.getInt64(0) ? fn.b.getInt64(maps::firstDevice) : number;
}

void emitIfAsked(FunctionLowering &fn, Op op, Emit body) {
  if (const IfClause clause{op})
    return fn.emitIf(fn.value(clause.ifExpr()), body);
  body();
}

} // namespace davit
