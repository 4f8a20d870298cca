// Lowers a loop that is spread over the threads of each team: see analysis/SpreadLoops.h.

#pragma once

#include "analysis/SpreadLoops.h"
#include "lower/core/FunctionLowering.h"

namespace davit {

/// Emits a parallel region in which every thread runs the loop's wrappers, with copies of its own.
void lowerSpreadLoop(FunctionLowering &fn, Op top, const Spread &plan);

/// Whether `fn` emits such a region. All its threads then take part in a reduction among teams.
bool isSpreadBody(FunctionLowering &fn);

} // namespace davit
