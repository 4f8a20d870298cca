// Adds the map runtime (runtime-shims/maps) to the code that registers the image, so that a program
// needs no further library. For a GPU, the runtime's packing kernel is added to the device program.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

/// Adds the runtime to a module that becomes an object file, for the other objects to call.
llvm::Error addMapRuntimeToObject(llvm::Module &registration, DeviceProgram &program);

/// The runtime as a module of the host's context, for `linkMapRuntime`.
llvm::Expected<std::unique_ptr<llvm::Module>> loadMapRuntime(const llvm::Module &host,
                                                             DeviceProgram &program);
/// Links the runtime into `host`, with internal linkage.
void linkMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime);

} // namespace davit
