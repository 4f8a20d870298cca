// Checks that a module is well formed. Analysis and lowering rely on it.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Reports every fault that it finds, using up to `threads` threads (0: one for each core).
Diagnostics verify(const Module &module, unsigned threads = 1);

} // namespace davit
