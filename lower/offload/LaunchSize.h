// Has the host evaluate the clauses and the loop that size the launch of a kernel on a GPU.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/offload/LaunchShape.h"

namespace davit {

LaunchSize emitLaunchSize(FunctionLowering &fn, TargetOp op);

} // namespace davit
