// Decides, after optimization, what a thread keeps on its stack and what on the heap.

#pragma once

#include <llvm/IR/Module.h>

namespace davit::gpu {

/// Afterwards every stack frame has a fixed and modest size, and holds nothing that another thread
/// may read. Heap blocks that their function does not outlive use the stack where they fit.
void placeThreadVariables(llvm::Module &module);

} // namespace davit::gpu
