// Whether the two phases of a loop with `omp.scan` can run in separate passes over its iterations.
//
// A body may begin with a *prelude*, which computes values and private variables from the loop's
// variables alone. Front ends store the index there. Both passes repeat it.

#pragma once

#include <davit/IR.h>

#include <optional>

namespace davit {

/// The ops of the prelude. Nothing if the phases pass anything else to each other, in a value or
/// in private memory, besides the variables of the directive.
std::optional<llvm::SmallVector<Op>> findScanPrelude(LoopNestOp loop, ScanOp directive);

} // namespace davit
