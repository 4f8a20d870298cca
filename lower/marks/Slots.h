// Decides in which region each stack slot of a function is declared (docs/marks.md, "Stack slots").

#pragma once

#include "lower/marks/Regions.h"

#include <llvm/IR/Instructions.h>

namespace davit::marks {

/// What a module declares of the hoisted slots that only one outlined region uses.
enum class SlotDefault : uint8_t { None, Private, Shared, Ordered };

struct SlotPlan {
  /// The slots that a region gets on entry, although their `alloca` stands outside it.
  llvm::DenseMap<const HostRegion *, llvm::SmallVector<llvm::AllocaInst *, 2>> onEntry;
  /// Those of them that are not needed where their `alloca` stands.
  llvm::DenseSet<const llvm::Value *> moved;
  llvm::DenseSet<const llvm::AllocaInst *> scratch;
  /// The references of which a task gets a copy when it is made.
  llvm::DenseMap<const HostRegion *, llvm::SmallSetVector<llvm::AllocaInst *, 2>> references;
  /// The lifetime markers that stand in the region of their slot. The others would name a capture.
  llvm::DenseSet<const llvm::Instruction *> lifetimeMarkers;
};

/// Reports each slot for which the answer is open and matters.
SlotPlan planSlots(const Regions &regions, SlotDefault byDefault, Terms &terms);

} // namespace davit::marks
