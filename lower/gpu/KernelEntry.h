// What stands round a kernel's own code: the environment that libomptarget sizes a launch by, the
// start of the runtime, the workers' state machine, and on `simt` the stub that starts the grid.

#pragma once

#include "lower/gpu/Forks.h"
#include "lower/gpu/GpuModule.h"
#include "lower/gpu/Reach.h"

namespace davit::gpu {

/// A function that runs the one of these regions whose token it gets, and says whether there was
/// one. The kernels that reach too many regions to list share it.
llvm::Function *createSharedDispatcher(const Regions &regions, ForkExpander &forks);

void emitKernelEntry(const GpuKernel &kernel, const KernelTraits &traits, ForkExpander &forks,
                     llvm::Function *sharedDispatcher, GpuModuleOptions options);

} // namespace davit::gpu
