// Finds libdevice, CUDA's math library.

#pragma once

#include <davit/DeviceLink.h>

#include <llvm/Support/Error.h>

#include <string>

namespace davit::gpu {

/// The path that `options` gives, or else that of the first CUDA installation with a libdevice.
llvm::Expected<std::string> findLibdevice(const DeviceLinkOptions &options);

} // namespace davit::gpu
