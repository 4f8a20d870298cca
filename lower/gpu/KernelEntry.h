// Wraps a kernel's own code: the environment from which libomptarget sizes a launch, the start of
// the runtime, the workers' state machine, and on `simt` the stub that starts the grid.

#pragma once

#include "lower/gpu/Forks.h"
#include "lower/gpu/GpuModule.h"
#include "lower/gpu/Reach.h"

namespace davit::gpu {

/// Creates a function that takes a token (see `tokenOf`), runs the matching region, and returns
/// whether there was one. The kernels that reach too many regions to list share it.
llvm::Function *createSharedDispatcher(const Regions &regions, ForkExpander &forks);

void emitKernelEntry(const GpuKernel &kernel, const KernelTraits &traits, ForkExpander &forks,
                     llvm::Function *sharedDispatcher, GpuModuleOptions options);

} // namespace davit::gpu
