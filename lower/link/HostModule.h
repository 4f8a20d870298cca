// The device code and the offload entries that lowering leaves in a host's module.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

llvm::SmallVector<llvm::GlobalVariable *> globalsIn(llvm::Module &host, llvm::StringRef section);

/// Adds the device code that `host` carries to `program`, but for the first `known` containers.
llvm::Error addDeviceCode(DeviceProgram &program, llvm::Module &host, size_t known = 0);
void eraseDeviceCode(llvm::Module &host);

/// Erases the offload entries and returns their values, since a JIT gives a section no bounds.
llvm::SmallVector<llvm::Constant *> takeEntries(llvm::Module &host);

} // namespace davit
