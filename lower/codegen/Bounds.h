// Keeps the time of LLVM's optimizer and code generator in proportion to the input.
//
// Some of their passes take quadratic time or worse on code that people rarely write but generators
// do. Each bound lies well above what ordinary code reaches, so such code is optimized as usual.

#pragma once

#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>

namespace davit {

/// Keeps the inliner from building huge functions, and out of huge cycles in the call graph.
void boundInlining(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

/// Skips the vectorizers on functions that have too many phis in one block.
void boundPasses(llvm::PassInstrumentationCallbacks &callbacks);

/// Where a function has hundreds of values that are used far from their definitions, moves those
/// with no such use in a loop into allocas. The register allocator would spill them anyway.
void spillFarValues(llvm::Module &module);

/// Cuts very long basic blocks into pieces, as the last step before the code generator.
void splitLongBlocks(llvm::Module &module);

} // namespace davit
