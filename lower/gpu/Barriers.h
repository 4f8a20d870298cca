// Removes barriers of team-level code that order nothing.

#pragma once

#include <llvm/IR/Function.h>

namespace davit::gpu {

/// `kernel` is run by all threads, and keeps no state. A barrier goes if no thread touches memory
/// that others can see since the last barrier or the kernel's start, or from there to its end.
void removeIdleBarriers(llvm::Function &kernel);

} // namespace davit::gpu
