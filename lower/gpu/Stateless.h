// Kernels that need none of the device runtime's state.
//
// The runtime keeps in team-shared memory in which region each thread is, and what the team's
// settings are. That costs stores and barriers at a kernel's start and round each region. Most SPMD
// kernels only ask for it in the bodies of their own regions, where the answer is in a register.

#pragma once

#include "lower/gpu/CallEffects.h"

namespace davit::gpu {

/// Whether the call is of an intrinsic, or of a library function that uses none of that state.
bool isStatelessCall(const llvm::CallBase &call);

class StatelessKernels {
public:
  /// All slots must have been placed and all guards made, and no fork expanded.
  explicit StatelessKernels(llvm::Module &module);

  /// If a kernel that all threads run can do without the state, expands its forks in that way,
  /// removes the barriers that order nothing, and returns true.
  bool rewrite(llvm::Function &kernel) const;

private:
  bool needsState(const llvm::CallBase &call) const;

  Summaries<const llvm::Function *, bool> usesState;
};

} // namespace davit::gpu
