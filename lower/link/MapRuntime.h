// The map runtime of runtime-shims/maps. It travels with the image's registration code, so that a
// program needs no further library. On a GPU it has a kernel, which joins the device's program.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

/// Adds the runtime to a module that becomes an object file, for the other objects to call.
llvm::Error addMapRuntimeToObject(llvm::Module &registration, DeviceProgram &program);

/// The runtime as a module of the host's context, for `linkMapRuntime`.
llvm::Expected<std::unique_ptr<llvm::Module>> loadMapRuntime(const llvm::Module &host,
                                                             DeviceProgram &program);
/// Makes the runtime a private part of the module that calls it.
void linkMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime);

} // namespace davit
