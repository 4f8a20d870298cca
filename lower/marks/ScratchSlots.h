// Compilers keep some temporaries in one slot for the whole function, such as the exception in
// flight. Threads must not share those, and no program can tell if they do not.

#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace davit::marks {

bool isOnlyAccessedWhole(const llvm::AllocaInst &slot);

/// Those of one function's slots that are only loaded and stored whole, and whose value is dead
/// wherever a thread may synchronize. One that holds an exception or a cleanup's destination need
/// only be dead at each mark.
llvm::DenseSet<const llvm::AllocaInst *> findScratchSlots(llvm::ArrayRef<llvm::AllocaInst *> slots);

} // namespace davit::marks
