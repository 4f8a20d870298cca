#include "lower/target/TargetTask.h"

#include "lower/openmp/TaskLaunch.h"
#include "lower/target/Offloading.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>

namespace davit {

void emitTargetTask(FunctionLowering &fn, Op op, llvm::ArrayRef<llvm::Value *> captured,
                    TargetTaskBody body) {
  const bool hasDependences = bool(fn.take<DependClause>(op));
  const bool isDeferred = bool(fn.take<NowaitClause>(op));
  const bool reduces = bool(fn.take<InReductionClause>(op));
  if (fn.module.platform.isGpu() || !(hasDependences || isDeferred || reduces))
    return body(fn, captured);

  Closure closure(fn);
  for (llvm::Value *value : captured)
    closure.add(value);
  const auto capture = [&](Value value) { closure.capture(value); };
  op.forEachOperand([&](Value operand) { forEachRuntimeValue(operand, capture); });

  TaskOptions options;
  options.deferred = isDeferred ? nullptr : fn.b.getFalse();
  // A task reduction has copies for the threads of its own team only.
  options.waitsForDevice = isDeferred && !reduces && usesHelperThreads(fn.module);
  emitTask(fn, op, options, closure,
           [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> arrived, DataSharing *) {
             body(task, arrived.take_front(captured.size()));
           });
}

bool usesHelperThreads(const ModuleLowering &module) {
  return module.offloading && module.offloading->device() != DeviceKind::Cpu;
}

llvm::Value *emitDevice(FunctionLowering &fn, Op op) {
  if (const DeviceClause clause{op})
    return fn.integer(clause.device(), fn.b.getInt64Ty());
  return fn.b.getInt64(llvm::omp::OMP_DEVICEID_UNDEF);
}

void emitIfAsked(FunctionLowering &fn, Op op, Emit body) {
  if (const IfClause clause{op})
    return fn.emitIf(fn.value(clause.ifExpr()), body);
  body();
}

} // namespace davit
