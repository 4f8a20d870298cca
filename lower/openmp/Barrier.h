// Makes libomp's barriers safe for a team of one thread.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// Whether the thread is a team of one that has a task queue. If so, no explicit task may be used
/// in place of a new team: a barrier inside it would drop the queue with tasks still pending.
llvm::Value *hasLoneQueue(FunctionLowering &fn, Caller caller);

/// Must end each parallel region that may have given a lone thread a queue.
void renewLoneQueue(FunctionLowering &fn, Caller caller);

/// Emits `fork`, which runs such a region, apart from the tasks in the thread's present queue.
void emitApartFromLoneQueue(FunctionLowering &fn, Op op, Emit fork);

} // namespace davit
