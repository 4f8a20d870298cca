// OpenMP's rules for which regions may be nested in which. docs/nesting.md lists them.

#pragma once

#include <davit/IR.h>

namespace davit {

class ConstructGraph;

/// The module must verify. A violation that lies behind a call and may never happen is a warning.
Diagnostics checkNesting(const Module &module);
Diagnostics checkNesting(const ConstructGraph &graph);

} // namespace davit
