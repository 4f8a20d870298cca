// The device link for a caller that goes on to link the program, and so must know its device.

#pragma once

#include <davit/DeviceLink.h>

namespace davit {

struct LinkedFiles {
  /// The bytes of the registration object.
  std::string object;
  /// The device of the image; empty if there is no image.
  std::string device;
};

Diagnostics linkDeviceFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs, LinkedFiles &linked,
                            const DeviceLinkOptions &options);

} // namespace davit
