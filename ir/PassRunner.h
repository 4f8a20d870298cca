// Applies a pass to every top-level op of a module, whatever its kind.

#pragma once

#include <davit/IR.h>

namespace davit {

/// A pass may change the body of its own op, and read the fields of the others if it changes none.
using Pass = llvm::function_ref<void(Op topLevel, Diagnostics &)>;

/// Runs siblings on up to `threads` threads (0: one for each core; 1: on the calling thread only).
/// The diagnostics come back in the order of the ops, however many threads there were.
Diagnostics runOnTopLevelOps(const Module &module, unsigned threads, Pass pass);

} // namespace davit
