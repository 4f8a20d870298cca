// The device code and the offload entries that lowering leaves in a host's module.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

llvm::SmallVector<llvm::GlobalVariable *> globalsIn(llvm::Module &host, llvm::StringRef section);

/// Adds the device code that `host` carries to `program`.
llvm::Error addDeviceCode(DeviceProgram &program, llvm::Module &host);
void eraseDeviceCode(llvm::Module &host);

/// Takes the entries out of their section, since a JIT gives no bounds for one.
llvm::SmallVector<llvm::Constant *> takeEntries(llvm::Module &host);

} // namespace davit
