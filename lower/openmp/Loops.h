// The part of lowering loop wrappers that a taskloop runs inside each of its tasks.

#pragma once

#include "lower/openmp/DataSharing.h"
#include "lower/openmp/LoopNest.h"

namespace davit {

/// Emits what a taskloop wraps, for the iterations of one task, whose copies have been made.
/// `fromCreator` is for the `simd` inside.
void emitTaskIterations(FunctionLowering &fn, TaskloopOp op, DataSharing &sharing, Range range,
                        FromCreator fromCreator);

} // namespace davit
