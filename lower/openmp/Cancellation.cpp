// libomp's own protocol for cancelling a team can hang: a thread that is slow to read the flag
// after one barrier takes a later request for its own, and threads that finish never meet the
// cancelled ones. So a team keeps its own state.
//
// The threads meet in a split barrier, where the primary thread gives a verdict while the others
// are held. A thread that has left the region goes on meeting until the verdict is that all have.
// That also completes the plain barriers in the functions that the other threads still call.

#include "lower/openmp/Cancellation.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/Team.h"
#include "lower/openmp/Threadprivate.h"

namespace davit {
namespace {

/// The counters that make up a team's state.
enum Field : uint8_t { Request, LastVerdict, ThreadsLeft, NestingLevel, FieldCount };
enum Verdict : uint8_t { GoOn, Cancelled, AllHaveLeft };

llvm::Value *load(llvm::IRBuilderBase &b, llvm::Value *state, Field field) {
  return atomicLoad(b, b.getInt64Ty(), counterAt(b, state, b.getInt64(field)));
}

void store(llvm::IRBuilderBase &b, llvm::Value *value, llvm::Value *state, Field field) {
  b.CreateStore(value, counterAt(b, state, b.getInt64(field)))->setAtomic(relaxedOrder);
}

llvm::Value *askLevel(FunctionLowering &fn) {
  return fn.b.CreateZExt(nestingLevel(fn), fn.b.getInt64Ty());
}

/// Waits for the team, and returns whether the verdict is `wanted`.
llvm::Value *meet(FunctionLowering &fn, Caller caller, llvm::Value *state, Verdict wanted) {
  const auto body = [](FunctionLowering &in, llvm::Argument *given) {
    llvm::IRBuilder<> &b = in.b;
    const Caller own{&given[0], &given[1]};
    llvm::Value *team = &given[2];
    in.function->setConvergent();
    platformOf(in).prepareBarrier(in, own);
    llvm::CallInst *isPrimary = callRuntimeAt(in, own, "__kmpc_barrier_master");
    isPrimary->setConvergent();
    in.emitIf(b.CreateIsNotNull(isPrimary), [&] {
      llvm::Value *threads = b.CreateZExt(teamSize(in), b.getInt64Ty());
      llvm::Value *allHaveLeft = b.CreateICmpEQ(load(b, team, ThreadsLeft), threads);
      store(b, b.CreateSelect(allHaveLeft, b.getInt64(AllHaveLeft), load(b, team, Request)), team,
            LastVerdict);
      callRuntimeAt(in, own, "__kmpc_end_barrier_master");
    });
    return load(b, team, LastVerdict);
  };
  return fn.b.CreateICmpEQ(
      callHelper(fn, "meet_team", fn.b.getInt64Ty(), {caller.location, caller.thread, state}, body),
      fn.b.getInt64(wanted));
}

/// Where the thread keeps the state of its innermost team that can be cancelled, for orphans.
llvm::Value *innermostTeam(FunctionLowering &fn, Caller caller) {
  llvm::GlobalVariable *variable =
      fn.module.commonGlobal(fn.b.getPtrTy(), "__davit_innermost_team");
  return threadprivateAddress(fn, caller, {variable, fn.module.sizeOf(fn.b.getPtrTy()), true});
}

/// Returns the state that was the innermost.
llvm::Value *emitEntry(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *state = &given[2];
  fn.emitIf(b.CreateNot(isCancellationEnabled(fn)), [&] { b.CreateRet(state); });
  store(b, askLevel(fn), state, NestingLevel);
  llvm::Value *place = innermostTeam(fn, {&given[0], &given[1]});
  llvm::Value *outer = loadPointer(b, place);
  b.CreateStore(state, place);
  return outer;
}

llvm::Value *emitExit(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  const Caller caller{&given[0], &given[1]};
  llvm::Value *state = &given[2], *outer = &given[3];
  // Meet once even so: others may need this thread's stack, which is gone by the region's barrier.
  fn.emitIf(b.CreateNot(isCancellationEnabled(fn)), [&] {
    meet(fn, caller, state, GoOn);
    b.CreateRetVoid();
  });
  b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, counterAt(b, state, b.getInt64(ThreadsLeft)),
                    b.getInt64(1), {}, relaxedOrder);
  fn.emitWhile([&] { return b.CreateNot(meet(fn, caller, state, AllHaveLeft)); }, [] {});
  b.CreateStore(outer, innermostTeam(fn, caller));
  return nullptr;
}

llvm::Value *emitOrphansMeeting(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  const Caller caller{&given[0], &given[1]};
  const auto goOnIf = [&](llvm::Value *condition) {
    fn.emitIf(condition, [&] { b.CreateRet(b.getFalse()); });
  };
  replaceOnGpu(*fn.function);
  goOnIf(b.CreateNot(isCancellationEnabled(fn)));
  llvm::Value *state = loadPointer(b, innermostTeam(fn, caller));
  goOnIf(b.CreateIsNull(state));
  // The state is an outer team's if the orphan's own team cannot be cancelled.
  goOnIf(b.CreateICmpNE(load(b, state, NestingLevel), askLevel(fn)));
  return meet(fn, caller, state, Cancelled);
}

} // namespace

llvm::Value *isCancellationEnabled(FunctionLowering &fn) {
  return fn.b.CreateIsNotNull(callRuntime(fn, "omp_get_cancellation"));
}

void emitCancellableTeam(FunctionLowering &fn, Emit body) {
  llvm::Value *state = around(fn).team->cancellation = around(fn).team->sharedCounters(FieldCount);
  const Caller caller = callerAt(fn, around(fn).team->op, Purpose::ImplicitBarrier);
  llvm::Value *outer = callHelper(fn, "enter_team", fn.b.getPtrTy(),
                                  {caller.location, caller.thread, state}, emitEntry);
  body();
  callHelper(fn, "leave_team", nullptr, {caller.location, caller.thread, state, outer}, emitExit);
}

llvm::Value *isTeamCancelled(FunctionLowering &fn, llvm::Value *requested) {
  llvm::Value *state = around(fn).team->cancellation;
  assert(state && "the team can be cancelled");
  // The branch is in a helper, since LLVM takes quadratic time over many branches on one value.
  const auto request = [](FunctionLowering &in, llvm::Argument *given) {
    in.emitIf(&given[1], [&] {
      in.emitIf(isCancellationEnabled(in),
                [&] { store(in.b, in.b.getInt64(Cancelled), &given[0], Request); });
    });
    return nullptr;
  };
  if (requested)
    callHelper(fn, "cancel_team", nullptr, {state, requested}, request);
  return fn.b.CreateIsNotNull(load(fn.b, state, Request));
}

llvm::Value *meetTeam(FunctionLowering &fn, Caller caller) {
  return meet(fn, caller, around(fn).team->cancellation, Cancelled);
}

llvm::Value *meetUnknownTeam(FunctionLowering &fn, Caller caller) {
  return callHelper(fn, "meet_unknown_team", fn.b.getInt1Ty(), {caller.location, caller.thread},
                    emitOrphansMeeting);
}

} // namespace davit
