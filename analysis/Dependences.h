// Whether an iteration of a loop may use what another has stored.

#pragma once

#include "analysis/ModuleAnalysis.h"

namespace davit {

/// True if the nest writes a variable and reaches it at two different expressions, or passes it to
/// code that writes. A pointer may lead to any variable.
bool mayCarryDependence(ModuleAnalysis &analysis, LoopNestOp nest);

/// Whether an iteration may read what an earlier run of the whole loop has left in the variable.
bool mayKeepAcrossRuns(LoopNestOp nest, Value variable, Type type);

} // namespace davit
