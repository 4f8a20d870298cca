// Picks the mode of every kernel of a module, in time linear in the module.
//
// Team-level code is what a kernel runs outside parallel regions, in called functions and recipes
// too. The choice affects speed only: the GPU lowering is right in any mode.

#pragma once

#include "analysis/ConstructGraph.h"
#include "analysis/KernelMode.h"

#include <llvm/ADT/MapVector.h>

namespace davit {

struct ModeChoice {
  KernelMode mode;
  /// A sentence without its full stop. It ends where the location of `obstacle` would follow.
  std::string reason;
  /// What prevented a faster mode, if one op did.
  Op obstacle{};
};

/// By `omp.target` op, in the order of the module.
using ModeChoices = llvm::MapVector<Op, ModeChoice>;

ModeChoices chooseKernelModes(const ConstructGraph &graph, bool forceGeneric = false);

/// "spmd", "generic-spmd" or "generic".
llvm::StringRef nameOf(KernelMode mode);

} // namespace davit
