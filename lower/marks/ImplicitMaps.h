// A target region is isolated in the IR, but the host's code in it names outer values directly.

#pragma once

#include "lower/marks/Scope.h"

namespace davit::marks {

/// Passes each outer value and global that the region uses through a new clause, by OpenMP's rules
/// for variables that no clause names. Values with an id from `firstInside` on are its own.
/// `combined` are the ops of the same mark.
void addImplicitMaps(Scope &scope, TargetOp target, uint32_t firstInside,
                     llvm::ArrayRef<Op> combined);

} // namespace davit::marks
