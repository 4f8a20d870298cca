// What the threads of a team do together: barriers, and leaving early when they are cancelled.

#pragma once

#include "lower/openmp/Platform.h"
#include "lower/openmp/Surroundings.h"
#include "lower/runtime/Helpers.h"

namespace davit {

/// A host `parallel`, seen from the function that its body becomes.
class Team {
public:
  /// `forking` is the entry block of the code that starts the team.
  Team(FunctionLowering &body, ParallelOp parallel, llvm::BasicBlock *forking);

  /// The first of `count` i64s that the whole team shares. They are zero at its start, and each
  /// has a cache line of its own.
  llvm::Value *sharedCounters(uint64_t count);
  bool shares(const llvm::Value *slot) const { return slots.contains(slot); }

  /// Emits the body, and after it the place where cancelled threads meet the others.
  void emitBody();
  /// Must precede each barrier that the body has for `construct`.
  void awaitEvents(Op construct) const;

  const ParallelOp op;
  /// Whether the body makes no tasks, starts no other team and calls nothing that might.
  const bool isSelfContained;
  /// Null unless the body can cancel the team: the counters through which it does.
  llvm::Value *cancellation = nullptr;

private:
  FunctionLowering &fn;
  /// libomp's barriers wait for the event of a task only if an implicit task has made it. A
  /// taskgroup waits for all. So with events, a taskgroup spans from each barrier to the next.
  const bool hasTaskgroups;
  llvm::BasicBlock *forkEntry;
  llvm::SmallPtrSet<const llvm::Value *, 4> slots;
};

/// One of the counters that follow `first`.
llvm::Value *counterAt(llvm::IRBuilderBase &b, llvm::Value *first, llvm::Value *index);

/// Waits for the team. In a team that can be cancelled, this is a cancellation point.
void emitBarrier(FunctionLowering &fn, Op op, Purpose purpose = Purpose::ImplicitBarrier);
/// The barrier at the end of a worksharing construct, unless it has `nowait` or the end of the
/// parallel region does the same. `cancelled` says that the construct can be cancelled.
void emitClosingBarrier(FunctionLowering &fn, Op op, Purpose purpose, bool cancelled = false);

/// Keeps all threads of a cancelled team out of a loop whose state the runtime keeps. If only some
/// entered, they would wait for the others, and the state left behind would spoil a later loop.
void emitAllOrNone(FunctionLowering &fn, Op loop);

/// Runs `__kmpc_copyprivate`: each thread but the `source` calls `copy(own, source's record)`.
void emitBroadcast(FunctionLowering &fn, Op op, llvm::Value *source, llvm::Value *record,
                   ProcedureBody copy);
/// Gives every thread the primary thread's pointer.
llvm::Value *broadcastFromPrimary(FunctionLowering &fn, Op op, llvm::Value *pointer);

/// Emits `body` as the inside of a construct that `cancel` can leave. Returns whether any does.
bool emitCancellable(FunctionLowering &fn, Op op, Emit body);

// A host that has cleanups of its own stops a cancelled thread, and sends it on after those.

/// Emits `code`. A thread that leaves an enclosing construct from there goes on right after it.
void interceptCancellation(FunctionLowering &fn, Emit code);
/// Whether the thread has been stopped in that way.
llvm::Value *isLeaving(FunctionLowering &fn);
/// Sends a stopped thread on. It leaves its team's region or, only with `ofInnermost`, the
/// innermost construct that can be cancelled.
void resumeCancellation(FunctionLowering &fn, bool ofInnermost);

} // namespace davit
