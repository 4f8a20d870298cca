// Where the address of each stack slot of a device module can go, through any depth of calls.
// A GPU thread's stack is its own: no other thread can read it.

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace davit::gpu {

class SlotUses {
public:
  explicit SlotUses(llvm::Module &module);

  /// Whether the workers of a parallel region may get the address.
  bool mayReachWorkers(const llvm::AllocaInst &slot) const { return has(slot, Escapes | Forked); }

  /// Whether a copy for each thread would go wrong in code that all threads run. It does not if
  /// every write is a store to this slot alone, by its own function: then the copies stay equal.
  bool needsOneCopy(const llvm::AllocaInst &slot) const {
    return has(slot, Escapes | WrittenByOne);
  }

  /// Whether `copyprivate` shows it to the other threads of a parallel region.
  bool isPublished(const llvm::AllocaInst &slot) const { return has(slot, Published); }

private:
  enum Use : unsigned {
    Escapes = 1, ///< The address goes where it cannot be followed.
    Forked = 2,
    Written = 4,
    WrittenByOne = 8, ///< By a call, an atomic, or a store that may also write elsewhere.
    Published = 16,
  };

  bool has(const llvm::Value &root, unsigned which) const { return uses.lookup(&root) & which; }
  void follow(const llvm::Value &root);
  unsigned classify(const llvm::Value &root, const llvm::Use &use);
  unsigned classifyArgument(const llvm::Value &root, const llvm::CallBase &call, unsigned index);

  /// The slots that hold the lists of variables that `copyprivate` hands round.
  llvm::SmallPtrSet<const llvm::Value *, 4> copyPrivateLists;
  /// For each slot and pointer parameter.
  llvm::DenseMap<const llvm::Value *, unsigned> uses;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<const llvm::Value *, 2>> passedFrom;
};

} // namespace davit::gpu
