// The steps that both ways of lowering share.

#pragma once

#include <davit/Lower.h>

namespace davit {

/// Verifies the module, runs the passes that change it, and checks it against the LLVM module.
/// If this succeeds, nothing changes the IR any more.
Diagnostics prepareForLowering(Module &module, const llvm::Module &host,
                               const LowerOptions &options);

} // namespace davit
