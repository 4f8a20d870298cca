// Choosing one thread of a team, for the constructs that are lowered in other files.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

/// Runs `single` on the first thread of the team to get here. Nobody waits for it.
void emitSingle(FunctionLowering &fn, Op op, Emit single);

} // namespace davit
