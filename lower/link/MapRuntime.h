// The map runtime of runtime-shims/maps. It travels with the image's registration code, so that a
// program needs no further library.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

/// The runtime as a module for `host`. On a GPU it has a kernel, whose code is added to `program`.
llvm::Expected<std::unique_ptr<llvm::Module>> loadMapRuntime(const llvm::Module &host,
                                                             DeviceProgram &program);

/// Who calls the runtime: the module that it joins, or the other objects of the program.
enum class MapRuntimeUsers : uint8_t { Module, Objects };

void addMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime,
                   MapRuntimeUsers users);

} // namespace davit
