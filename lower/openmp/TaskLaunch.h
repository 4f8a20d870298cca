// Makes one explicit task for libomp and starts it.
//
// All that the task needs lies in the block that the runtime allocates for it: the runtime's
// header, the closure, and the private copies. The creator makes those copies, so they hold the
// values of that moment; the runtime destroys them once, even for a task that it discards unrun.

#pragma once

#include "lower/openmp/Closure.h"
#include "lower/openmp/DataSharing.h"

namespace davit {

/// What the clauses ask for. Null values are absent clauses.
struct TaskOptions {
  llvm::Value *deferred = nullptr, *isFinal = nullptr, *priority = nullptr;
  bool untied = false, mergeable = false;
  /// Where the handle of a `detach` clause goes.
  Value event{};
  /// Whether the task holds copies for the op's `private` and `lastprivate` clauses.
  bool hasPrivates = false;
};

/// Gets the task's function, what arrived in the closure's places, and the private copies, if any.
using TaskBody =
    llvm::function_ref<void(FunctionLowering &, llvm::ArrayRef<llvm::Value *>, DataSharing *)>;

/// Emits a task for `op`, with that op's dependences.
void emitTask(FunctionLowering &fn, Op op, const TaskOptions &options, const Closure &closure,
              TaskBody body);

/// Emits `body` in place, as a task that is not deferred. The control variables that it sets end
/// with it. A detachable one has no event, so it too is complete when the body ends.
void emitUndeferred(FunctionLowering &fn, Caller caller, Emit body, bool detachable = false);

/// The two halves of that. The first returns the task.
llvm::Value *beginUndeferred(FunctionLowering &fn, Caller caller, bool detachable = false);
void endUndeferred(FunctionLowering &fn, Caller caller, llvm::Value *task);

/// Like `emitUndeferred`, and waits for all the tasks that `body` starts.
void emitInOwnTask(FunctionLowering &fn, Caller caller, Emit body);

} // namespace davit
