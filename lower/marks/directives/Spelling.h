// Writes a construct as the text of marks.

#pragma once

#include "lower/marks/directives/Construct.h"

#include <davit/Marks.h>

namespace davit::marks {

/// The ops of some of the construct's leaves, with their clauses and maps. What the clauses need
/// computed is emitted with `ir`.
Directive spell(const Construct &construct, Leaf leaves, llvm::IRBuilderBase &ir);

} // namespace davit::marks
