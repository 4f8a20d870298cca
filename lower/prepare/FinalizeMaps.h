// Map finalization. A front end maps an array descriptor with one `omp.map.info` that says where
// the data pointer is. This pass turns it into a map of the descriptor with a member for the data,
// which is the only form that analysis and lowering know. It leaves every other map alone.

#pragma once

#include <davit/IR.h>

namespace davit {

/// How deeply the `members` of maps may nest.
inline constexpr unsigned maxMemberDepth = 64;

/// Finalizes a verified module on up to `threads` threads. `onVisit` is told of each map op that
/// the pass looks at, on the thread that does so.
Diagnostics finalizeMaps(Module &module, unsigned threads,
                         llvm::function_ref<void(MapInfoOp)> onVisit = {});

} // namespace davit
