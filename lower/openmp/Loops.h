// What the lowering of loop wrappers shares with those of taskloops and of doacross loops.

#pragma once

#include "lower/openmp/DataSharing.h"

namespace davit {

/// Emits what a taskloop wraps, for the iterations of one task, whose copies have been made.
/// `fromCreator` is for the `simd` inside.
void emitTaskIterations(FunctionLowering &fn, TaskloopOp op, DataSharing &sharing, Range range,
                        FromCreator fromCreator);

/// Emits a loop among teams in the region that a GPU starts for it, so that the team's threads
/// share its iterations. `thread` is the running one. `around` emits the iterations by calling its
/// argument.
void emitSpreadLoop(FunctionLowering &fn, Op top, Worker thread,
                    llvm::function_ref<void(Emit)> around);

/// These bracket a worksharing loop. They do nothing unless its `ordered` clause counts loops.
void beginDoacross(FunctionLowering &fn, Op loop, const LoopNest &nest);
void endDoacross(FunctionLowering &fn, Op loop);

} // namespace davit
