// Completes a GPU program: links in the device runtime and the math library, and reports whatever
// is still undefined.

#pragma once

#include "lower/link/DeviceProgram.h"
#include "lower/link/memory/Plans.h"

#include <davit/DeviceLink.h>

namespace davit::gpu {

/// The path that `options` gives, or else that of the first CUDA installation with a libdevice.
llvm::Expected<std::string> findLibdevice(const DeviceLinkOptions &options);

/// Links the runtime into `program`, fits the code to the device, and seals the program.
/// `fortranTypes` gets the value for `Image`.
llvm::Error completeProgram(DeviceProgram &program, const DeviceLinkOptions &options,
                            std::vector<std::string> &fortranTypes);

/// After optimization: gives each variable its place, and links in the runtime that provides
/// memory.
llvm::Expected<Plans> planMemory(DeviceProgram &program);

} // namespace davit::gpu
