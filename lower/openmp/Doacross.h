// Doacross loops, whose iterations wait for earlier ones.

#pragma once

#include "lower/openmp/LoopNest.h"

namespace davit {

/// These bracket the loop. They do nothing unless its `ordered` clause counts loops.
void beginDoacross(FunctionLowering &fn, Op loop, const LoopNest &nest);
void endDoacross(FunctionLowering &fn, Op loop);

} // namespace davit
