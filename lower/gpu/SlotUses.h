// Where the address of each stack slot of a device module can go, through any depth of calls.
// A GPU thread's stack is its own: no other thread can read it.

#pragma once

#include "analysis/Effects.h"
#include "analysis/Summaries.h"

#include <llvm/IR/Instructions.h>

namespace davit::gpu {

class SlotUses {
public:
  explicit SlotUses(llvm::Module &module);

  /// Whether the workers of a parallel region may get the address.
  bool mayReachWorkers(const llvm::AllocaInst &slot) const {
    return has(slot, {AddressUse::Escapes, AddressUse::Forked});
  }

  /// Whether code that all threads run must share one copy of the slot. Separate copies stay equal
  /// only if every write is a store to this slot alone, in the slot's own function.
  bool needsOneCopy(const llvm::AllocaInst &slot) const {
    return has(slot, {AddressUse::Escapes, AddressUse::WrittenByOne});
  }

private:
  bool has(const llvm::Value &root, AddressUseSet any) const {
    return uses.lookup(&root).hasAny(any);
  }
  void follow(const llvm::Value &root);
  AddressUseSet classify(const llvm::Value &root, const llvm::Use &use);

  /// For each slot and pointer parameter.
  Summaries<const llvm::Value *, AddressUseSet> uses;
};

} // namespace davit::gpu
