// Guards: when all threads run team-level code, each side effect must still happen only once.

#pragma once

#include "lower/gpu/CallEffects.h"

namespace davit::gpu {

/// Has thread 0 perform each side effect of `function`, between two barriers, and broadcasts the
/// results. The first barrier lets the others finish reading what is about to change.
/// Whatever is still in a stack slot belongs to each thread, so `placeSlots` must come first.
void guardSideEffects(llvm::Function &function, const CallEffects &effects);

} // namespace davit::gpu
