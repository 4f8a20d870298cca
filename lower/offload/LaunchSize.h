// How many teams and threads the host asks for when it launches a kernel on a GPU.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// The number of teams, the limit on their threads, and the iterations that they share. Each is an
/// i64 in which 0 leaves the choice to the runtime.
using LaunchSize = std::array<llvm::Value *, 3>;

LaunchSize emitLaunchSize(FunctionLowering &fn, TargetOp op);

} // namespace davit
