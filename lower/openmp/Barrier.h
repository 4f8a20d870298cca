// libomp's barrier, made safe for a team of one thread.

#pragma once

#include "lower/openmp/Runtime.h"

namespace davit {

/// Must precede each call of libomp that holds a barrier.
void prepareBarrier(FunctionLowering &fn, Caller caller);

/// Waits for the team and its tasks. This is no cancellation point.
void callBarrier(FunctionLowering &fn, Op op, Purpose purpose);

} // namespace davit
