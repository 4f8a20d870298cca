// libomp gives a team of one thread a task queue only for a detached task or a deferred target
// region, and marks the queue as being in use. A barrier clears the mark and drops the queue, but
// the end of a nested parallel region brings the queue back unmarked, and the next barrier stops at
// an assertion. So a lone thread that has a queue marks it again, by making an empty detachable
// task.

#include "lower/openmp/Barrier.h"

#include "lower/openmp/Helpers.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/openmp/Team.h"

namespace davit {
namespace {

void markTaskQueue(FunctionLowering &fn, Caller caller) {
  llvm::Value *hasQueue = nullptr; // libomp tells only an explicit task
  emitUndeferred(fn, caller, [&] {
    hasQueue = callRuntime(fn, "__kmpc_omp_has_task_team", fn.b.getInt8Ty(), {caller.thread});
  });
  fn.emitIf(fn.b.CreateIsNotNull(hasQueue),
            [&] { emitUndeferred(fn, caller, [] {}, /*detachable=*/true); });
}

} // namespace

void prepareBarrier(FunctionLowering &fn, Caller caller) {
  if (fn.module.platform.isGpu() || (fn.team && fn.team->isSelfContained))
    return;
  callHelper(fn, "prepare_barrier", nullptr, {caller.location, caller.thread},
             [](FunctionLowering &in, llvm::Argument *given) {
               replaceOnGpu(*in.function);
               in.emitIf(in.b.CreateICmpEQ(teamSize(in), in.b.getInt32(1)),
                         [&] { markTaskQueue(in, {&given[0], &given[1]}); });
               return nullptr;
             });
}

void callBarrier(FunctionLowering &fn, Op op, Purpose purpose) {
  const Caller caller = callerAt(fn, op, purpose);
  prepareBarrier(fn, caller);
  callRuntimeAt(fn, caller, "__kmpc_barrier", nullptr)->setConvergent();
}

} // namespace davit
