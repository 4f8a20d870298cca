// A kernel of a fragment may call a function that the host defines only afterwards. By the time of
// the device link the host's module is complete, so the device can get its copy then.

#pragma once

#include "lower/link/DeviceProgram.h"

namespace davit {

/// Lowers those functions for the device, into `host` and from there into `program`. Any other
/// function that only the host defines becomes one that the program must not use.
llvm::Error addLateFunctions(DeviceProgram &program, llvm::Module &host);

} // namespace davit
