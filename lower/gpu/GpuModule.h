// Turns a finished device module into code that is right on a GPU.
//
// The lowering emits a kernel as if one thread ran its team-level code, with plain stack slots and
// stores, and marks each parallel region with `emitFork`. This step reads LLVM's instructions and
// not Davit's ops, so it also covers what recipes, the host's callbacks and the host's own
// functions have emitted. The result is right in whichever mode a kernel is given.

#pragma once

#include "analysis/KernelModes.h"

#include <llvm/IR/Module.h>

namespace davit {

struct GpuKernel {
  /// Takes the launch environment, on `simt` three launch sizes, its own parameters, and
  /// last its provisions (runtime-shims/Plan.h).
  llvm::Function *function;
  KernelMode mode;
  bool hasThreadLimit;
};

struct GpuModuleOptions {
  bool isEmulated;
  bool hasUnifiedMemory;
};

void finishGpuModule(llvm::Module &module, llvm::ArrayRef<GpuKernel> kernels,
                     GpuModuleOptions options);

} // namespace davit
