// What the regions of a reduction's recipe do with the original variable.

#pragma once

#include "analysis/ModuleAnalysis.h"

namespace davit {

/// Whether `init` uses the original at all.
bool initUsesOriginal(ModuleAnalysis &analysis, DeclareReductionOp recipe);
/// Whether the variable only points to what the combiner changes.
bool isDescriptor(ModuleAnalysis &analysis, DeclareReductionOp recipe);
/// Whether `init` may read a part of the original that the combiner changes, as `omp_orig` does.
bool startsFromOriginal(ModuleAnalysis &analysis, DeclareReductionOp recipe);

} // namespace davit
