// The calls of a whole program, with each recursion drawn together, for what adds up along them.

#pragma once

#include "lower/gpu/CallTargets.h"

namespace davit::gpu {

/// The stack that a call of the function takes on a GPU, as far as LLVM IR shows it.
uint64_t frameBytesOf(const llvm::Function &function);

class CallTree {
public:
  /// One function, or all that call each other.
  struct Group {
    llvm::SmallVector<llvm::Function *, 1> functions;
    llvm::SmallVector<uint32_t> callees;
    bool isRecursive;
  };

  /// Without `targets`, calls through pointers are left out.
  CallTree(llvm::Module &module, const CallTargets *targets);

  /// Calls `add(sum, group)` for each group, callees first. `sum` starts as what `merge` makes of
  /// the callees' sums. Returns the sum of each function.
  template <typename Sum, typename Merge, typename Add>
  llvm::DenseMap<const llvm::Function *, Sum> addUp(const Merge &merge, const Add &add) const {
    llvm::DenseMap<const llvm::Function *, Sum> sums;
    for (const Group &group : groups) {
      Sum sum{};
      for (const uint32_t callee : group.callees)
        sum = merge(sum, sums.lookup(groups[callee].functions.front()));
      add(sum, group);
      for (const llvm::Function *function : group.functions)
        sums[function] = sum;
    }
    return sums;
  }

  /// The stack that a call of each function takes, with its callees. `prepare` may change a group
  /// before it is measured, and is told what the callees take.
  llvm::DenseMap<const llvm::Function *, uint64_t>
  measureStacks(llvm::function_ref<void(const Group &, uint64_t below)> prepare = {}) const;

private:
  std::vector<Group> groups;
};

} // namespace davit::gpu
