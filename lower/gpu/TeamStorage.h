// Moves the variables that other threads must see off the stack.

#pragma once

#include "lower/gpu/CallEffects.h"
#include "lower/gpu/SlotUses.h"

namespace davit::gpu {

/// Gives each `byval` parameter a stack slot of its own, which `placeSlots` can then move.
void copyByValueParameters(llvm::Function &function);

/// Moves the variables of team-level code that other threads must see: a kernel's small ones to
/// static team-shared memory, and the rest to the team's stack.
class TeamStorage {
public:
  TeamStorage(llvm::Module &module, llvm::ArrayRef<llvm::Function *> kernels, bool isForEmulator);
  void placeSlots(llvm::Function &function, TeamCode code);

private:
  SlotUses uses;
  /// For each kernel, the blocks from `malloc` that it can have as variables instead. That is how
  /// flang makes private copies of arrays.
  llvm::DenseMap<llvm::Function *, llvm::SmallVector<llvm::CallInst *, 0>> fixedBlocks;
  bool isEmulated;
};

} // namespace davit::gpu
