// The command's side of offloading: the device link, and what a program with an image must link.

#pragma once

#include "lower/cli/Compiler.h"
#include "lower/cli/Options.h"
#include "lower/cli/Report.h"
#include "lower/link/MemoryUse.h"

#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace davit::cli {

struct DeviceLink {
  /// The bytes of the registration object.
  std::string object;
  /// What the linker needs besides that object. Empty if the files have no device code.
  std::vector<std::string> runtime;
};

/// Links the device code of the files, one for each input, and of the libraries that `-l` names.
/// All must have been built for one device.
llvm::Expected<DeviceLink> linkDevices(const Options &options, Reporter &reporter,
                                       llvm::ArrayRef<std::string> files);

/// The device's module that a lowered module carries, optimized as the options say.
llvm::Expected<std::unique_ptr<llvm::Module>> extractDeviceModule(const Options &options,
                                                                  llvm::Module &host);

/// Lowers the first input, which has been read, to find the memory of its kernels.
llvm::Expected<llvm::StringMap<MemoryUse>> findMemoryUse(const Options &options, Compiler &compiler,
                                                         Source &source);

} // namespace davit::cli
