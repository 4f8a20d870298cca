// Whether the two phases of a loop with `omp.scan` can run in separate passes over its iterations.
//
// A body may begin with a *prelude*, which computes values and private variables from the loop's
// variables alone. Front ends store the index there. Both passes repeat it.

#pragma once

#include <davit/IR.h>

namespace davit {

/// The ops of the prelude. Returns nothing if the phases cannot run apart, because they share a
/// value or private memory other than the variables of the `omp.scan`.
std::optional<llvm::SmallVector<Op>> findScanPrelude(LoopNestOp loop, ScanOp directive);

} // namespace davit
