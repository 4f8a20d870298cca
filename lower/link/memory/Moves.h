// The rewrites that give a thread's variable another home. Placement.cpp chooses among them.

#pragma once

#include "lower/gpu/AddressFlow.h"

#include <llvm/IR/Instructions.h>

namespace davit::gpu {

using SlotList = llvm::ArrayRef<llvm::AllocaInst *>;

/// A new slot that can stand for a block of the heap.
llvm::AllocaInst *createBuffer(llvm::Function &function, uint64_t bytes);

/// Each slot gets a block when it is first needed, which is freed when the function returns.
void moveToHeap(llvm::Function &function, SlotList slots);

/// Thread 0 gets these variables in its team's memory. The other threads keep their slots.
void movePrimarysToTeam(llvm::Function &function, SlotList slots);

/// The slots, which are all of the function's that are sized at run time or made in a loop, go on a
/// stack that starts in a buffer of that size. The function then no longer changes the real stack.
void moveArraysToBuffer(llvm::Function &function, SlotList slots, uint64_t bufferBytes,
                        EnumSet<Audience> audience);

/// The allocation is made only if a buffer of that size cannot serve in its place.
void useBufferIfItFits(llvm::CallInst &allocation, uint64_t bufferBytes,
                       EnumSet<Audience> audience);

} // namespace davit::gpu
