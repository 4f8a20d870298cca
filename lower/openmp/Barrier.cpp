// libomp gives a team of one thread a task queue only for a detached task or a deferred target
// region, and marks the queue as being in use. A barrier clears the mark and drops the queue, but
// the end of a nested parallel region brings the queue back unmarked, and the next barrier stops at
// an assertion. So before a barrier the thread marks its queue again, by an empty detachable task.
//
// The end of a region leaves its queue marked as finished. A later region that gets this queue back
// would not wait for its tasks. So the region ends with a barrier, which resets the queue.
//
// A region of one thread that is nested in another gets a queue of its own, but no new implicit
// task. So it would wait for the outer region's tasks, which it cannot run. Such a region starts
// from an undeferred task, which has no children yet.

#include "lower/openmp/Barrier.h"

#include "lower/openmp/TaskLaunch.h"
#include "lower/openmp/Team.h"
#include "lower/runtime/Assurances.h"

namespace davit {
namespace {

/// Calls a helper that marks a lone thread's queue, if there is one, and may then run a barrier.
void markLoneQueue(FunctionLowering &fn, llvm::StringRef name, Caller caller, bool withBarrier) {
  const auto body = [&](FunctionLowering &in, llvm::Argument *given) {
    replaceOnGpu(*in.function);
    const Caller own{&given[0], &given[1]};
    in.emitIf(hasLoneQueue(in, own), [&] {
      emitUndeferred(in, own, [] {}, /*detachable=*/true);
      if (withBarrier)
        callRuntimeAt(in, own, "__kmpc_barrier");
    });
    return nullptr;
  };
  callHelper(fn, name, nullptr, {caller.location, caller.thread}, body);
}

/// Whether a team of one is what is left of a league's larger team. libomp counts such a region as
/// active. It has that team's queue, which the threads left out may be watching: marking it would
/// set them to work.
llvm::Value *isShrunkTeam(FunctionLowering &fn) {
  llvm::Value *level = nestingLevel(fn);
  llvm::Value *active = callRuntime(fn, "omp_get_active_level");
  return fn.b.CreateAnd(fn.b.CreateIsNotNull(level), fn.b.CreateICmpEQ(active, level));
}

/// Asks for the thread's id at this very place, so that only a rare path pays for it.
Caller findCaller(FunctionLowering &fn, llvm::Value *location) {
  return {location, callRuntime(fn, "__kmpc_global_thread_num", {location})};
}

} // namespace

llvm::Value *hasLoneQueue(FunctionLowering &fn, Caller caller) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::AllocaInst *answer = fn.slotWith(b.getInt8(0));
  const auto ask = [&] { // libomp answers this only inside an explicit task
    b.CreateStore(callRuntime(fn, "__kmpc_omp_has_task_team", {caller.thread}), answer);
  };
  fn.emitIf(b.CreateNot(isAssured(fn, assurance::noLoneQueues)), [&] {
    fn.emitIf(b.CreateICmpEQ(teamSize(fn), b.getInt32(1)), [&] {
      fn.emitIf(b.CreateNot(isShrunkTeam(fn)), [&] { emitUndeferred(fn, caller, ask); });
    });
  });
  return b.CreateIsNotNull(fn.load(answer));
}

void Platform::prepareBarrier(FunctionLowering &fn, Caller caller) {
  if (const Team *team = around(fn).team; !team || !team->isSelfContained)
    markLoneQueue(fn, "prepare_barrier", caller, /*withBarrier=*/false);
}

void renewLoneQueue(FunctionLowering &fn, Caller caller) {
  markLoneQueue(fn, "renew_queue", caller, /*withBarrier=*/true);
}

void emitApartFromLoneQueue(FunctionLowering &fn, Op op, Emit fork) {
  const auto begin = [](FunctionLowering &in, llvm::Argument *location) {
    replaceOnGpu(*in.function);
    in.emitIf(in.b.CreateIsNotNull(nestingLevel(in)), [&] {
      const Caller own = findCaller(in, location);
      in.emitIf(hasLoneQueue(in, own), [&] { in.b.CreateRet(beginUndeferred(in, own)); });
    });
    return nullPointer(in.b);
  };
  const auto end = [](FunctionLowering &in, llvm::Argument *given) {
    replaceOnGpu(*in.function);
    llvm::Value *location = &given[0], *task = &given[1];
    in.emitIf(in.b.CreateIsNotNull(task),
              [&] { endUndeferred(in, findCaller(in, location), task); });
    return nullptr;
  };
  llvm::Value *location = sourceLocation(fn, op);
  llvm::Value *task = callHelper(fn, "before_fork", fn.b.getPtrTy(), {location}, begin);
  fork();
  callHelper(fn, "after_fork", nullptr, {location, task}, end);
}

} // namespace davit
