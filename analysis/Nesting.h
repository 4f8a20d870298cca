// OpenMP's rules for which regions may be nested in which. docs/nesting.md lists them.

#pragma once

#include "analysis/ConstructGraph.h"

namespace davit {

/// The module must verify. A violation that lies behind a call and may never happen is a warning.
Diagnostics checkNesting(const Module &module);
Diagnostics checkNesting(const ConstructGraph &graph);

} // namespace davit
