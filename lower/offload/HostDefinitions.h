// Brings to a device what only the host's LLVM module defines: the functions and variables of an
// embedding compiler, which the IR merely declares or which its callbacks name directly.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

/// Variables of the device, each with the host's from which it was copied.
using HostCopies = llvm::SmallVector<std::pair<llvm::GlobalVariable *, llvm::GlobalVariable *>>;

/// Emits all that the device has asked for, and copies from `host` what that turns out to use.
/// Afterwards nothing in the device's module refers to the host's.
HostCopies emitWithHostDefinitions(ModuleLowering &device, llvm::Module &host);

} // namespace davit
