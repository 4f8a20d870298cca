// libomp's barrier, made safe for a team of one thread.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// Whether the thread is a team of one that has a task queue. A barrier inside an explicit task
/// would drop that queue with tasks still pending, so no such task may then stand in for a new
/// team.
llvm::Value *hasLoneQueue(FunctionLowering &fn, Caller caller);

/// Must end each parallel region that may have given a lone thread a queue.
void renewLoneQueue(FunctionLowering &fn, Caller caller);

/// Emits `fork`, which runs such a region, apart from the tasks in the thread's present queue.
void emitApartFromLoneQueue(FunctionLowering &fn, Op op, Emit fork);

/// Waits for the team and its tasks. This is no cancellation point.
void callBarrier(FunctionLowering &fn, Op op, Purpose purpose);

} // namespace davit
