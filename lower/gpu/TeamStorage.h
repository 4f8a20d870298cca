// Moves the variables that other threads must see off the stack.

#pragma once

#include "lower/gpu/CallEffects.h"
#include "lower/gpu/SlotUses.h"

namespace davit::gpu {

/// Gives each `byval` parameter a stack slot of its own, which `placeSlots` can then move.
void copyByValueParameters(llvm::Function &function);

/// Moves a kernel's small variables to static team-shared memory, the other variables of
/// team-level code to the runtime's team stack, and those of `copyprivate` to the heap.
void placeSlots(llvm::Function &function, TeamCode code, bool isKernel, const SlotUses &uses);

} // namespace davit::gpu
