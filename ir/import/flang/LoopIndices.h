#pragma once

#include <davit/IR.h>

namespace davit::importer {

/// Gives the indices of flang's `loop` constructs their final values. `isLastprivate` tells whether
/// the directive at a place is a `loop` that has no `private` clause for the index of that name.
void mendLoopIndices(Module &module,
                     llvm::function_ref<bool(Location, llvm::StringRef index)> isLastprivate);

} // namespace davit::importer
