// Works out what each kernel needs from its launch, and tells the host.

#pragma once

#include "runtime-shims/Plan.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace davit::gpu {

struct PlannedKernel {
  std::string name;
  device::KernelPlan plan;
};
using Plans = std::vector<PlannedKernel>;

/// Reads the plans off the calls of the runtime, once every variable has its place. The kernels
/// that take provisions get the calls that open and close a team.
llvm::Expected<Plans> planKernels(llvm::Module &program);

/// Defines the symbols through which the host's launches find the plans.
void definePlans(llvm::Module &host, const Plans &plans, llvm::GlobalValue::LinkageTypes linkage);

} // namespace davit::gpu
