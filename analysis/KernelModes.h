// Picks the mode of every kernel of a module, in time linear in the module.
//
// Team-level code is what a kernel runs outside parallel regions, in called functions and recipes
// too. The choice affects speed only: the GPU lowering is right in any mode.

#pragma once

#include "analysis/ModuleAnalysis.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Frontend/OpenMP/OMPDeviceConstants.h>

namespace davit {

/// docs/kernel-modes.md describes them. The values are those of libomptarget's kernel environment.
enum class KernelMode : uint8_t {
  Generic = llvm::omp::OMP_TGT_EXEC_MODE_GENERIC,
  Spmd = llvm::omp::OMP_TGT_EXEC_MODE_SPMD,
  GenericSpmd = llvm::omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD,
};

struct ModeChoice {
  KernelMode mode;
  /// A sentence without its full stop. It ends where the location of `obstacle` would follow.
  std::string reason;
  /// What prevented a faster mode, if one op did.
  Op obstacle{};
};

/// By `omp.target` op, in the order of the module.
using ModeChoices = llvm::MapVector<Op, ModeChoice>;

ModeChoices chooseKernelModes(ModuleAnalysis &analysis, bool forceGeneric = false);

/// "spmd", "generic-spmd" or "generic".
llvm::StringRef nameOf(KernelMode mode);

} // namespace davit
