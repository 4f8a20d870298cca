// libomp starts its helper threads at the first deferred target task. Meanwhile it takes any thread
// that another one starts, for a league or a nested region, to be a helper too, and stops at an
// assertion. So a module with such tasks has them started by a constructor.

#pragma once

#include "lower/ModuleLowering.h"

namespace davit {

/// Emits the constructor, unless the module has it.
void requestHelperThreads(ModuleLowering &module);

/// Enters the constructor in the module's list, if it has been emitted since the last time.
void registerHelperThreads(llvm::Module &module);

} // namespace davit
