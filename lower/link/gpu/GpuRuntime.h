// Completing a GPU program: the device runtime and math go into it, and nothing else may be
// missing.

#pragma once

#include "lower/link/DeviceProgram.h"

#include <davit/DeviceLink.h>

namespace davit::gpu {

/// Links the runtime into `program`, fits the code to the device, and seals the program.
llvm::Error completeProgram(DeviceProgram &program, const DeviceLinkOptions &options);

} // namespace davit::gpu
