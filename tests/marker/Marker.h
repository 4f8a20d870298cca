// Plays a compiler that writes marks. Davit's own handlers emit the scalar code, and each op of
// OpenMP or MPI becomes a mark.

#pragma once

#include "tests/marker/MarkText.h"

namespace davit::marker {

inline bool isMarked(const OpInfo &op) { return op.name.starts_with("omp.") || op.has(Trait::Mpi); }

/// Emits a verified module as marked LLVM IR, and adds what it has marked to `coverage`. It leaves
/// the module in a state that need not verify.
Diagnostics markModule(Module &module, llvm::Module &output, const Style &style,
                       const LowerOptions &options, Coverage &coverage);

/// Adds `declare_target` to each global that a target region uses and that nothing maps with it. In
/// `.dvt` that is the device's own copy, where marks would capture the host's.
void declareDeviceGlobals(Module &module);

/// Removes the target's values and maps that the implicit rules of marks would add again. Its
/// region then uses their variables directly.
void leaveImplicit(Module &module, TargetOp target);

} // namespace davit::marker
