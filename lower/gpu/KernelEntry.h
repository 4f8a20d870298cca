// What stands round a kernel's own code: the environment that libomptarget sizes a launch by, the
// start of the runtime, the workers' state machine, and on `simt` the stub that starts the grid.

#pragma once

#include "lower/gpu/Forks.h"
#include "lower/gpu/GpuModule.h"

#include <llvm/ADT/SetVector.h>

namespace davit::gpu {

/// What a kernel's team-level code can reach.
struct KernelTraits {
  llvm::SetVector<llvm::Function *> regions; ///< The bodies of its parallel regions.
  bool callsUnknown = false;                 ///< So there may be more of those.
  uint32_t mostThreads = 0;                  ///< The largest constant `num_threads`.

  bool mayFork() const { return callsUnknown || !regions.empty(); }
};

void emitKernelEntry(const GpuKernel &kernel, const KernelTraits &traits, ForkExpander &forks,
                     GpuModuleOptions options);

} // namespace davit::gpu
