// The parallel regions that each kernel's team-level code can open, through any depth of calls.

#pragma once

#include "lower/gpu/CallEffects.h"

#include <llvm/ADT/SetVector.h>

namespace davit::gpu {

/// The bodies of parallel regions.
using Regions = llvm::SmallSetVector<llvm::Function *, 2>;

struct KernelTraits {
  Regions regions;
  /// Whether the callees have too many regions to list. `regions` then has only the kernel's own.
  bool reachesMany = false;
  bool callsUnknown = false; ///< Such a callee may open regions of other files.
  uint32_t mostThreads = 0;  ///< The most that a `num_threads` may ask for.
  bool isStateless = false;  ///< It never starts the device runtime: see Stateless.h.

  bool mayFork() const { return callsUnknown || reachesMany || !regions.empty(); }
};

class Reach {
public:
  Reach(llvm::Module &module, const CallEffects &known);

  KernelTraits of(llvm::Function &kernel) const;
  /// The regions of all the functions that these kernels call.
  Regions calledBy(llvm::ArrayRef<llvm::Function *> kernels) const;

private:
  const CallEffects &effects;
  Summaries<const llvm::Function *, KernelTraits> summaries;
};

/// The plain calls in `function` of functions that may open a parallel region.
llvm::SmallVector<llvm::CallInst *> callsThatFork(llvm::Function &function,
                                                  const CallEffects &effects);

} // namespace davit::gpu
