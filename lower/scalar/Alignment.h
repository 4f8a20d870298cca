// A variable may be aligned more strictly than its type asks. The code that uses it may rely on
// that, so each copy of the variable must be aligned alike.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// What `malloc` and libomptarget guarantee.
inline constexpr uint64_t heapAlignment = 16;

/// The `align` of the `alloca`, global or parameter that the address comes from. The way there may
/// lead through `gep` ops, maps, and the region arguments that constructs bind.
llvm::Align declaredAlignment(ModuleLowering &module, Value address);

/// The alignment for a copy, of that type, of the variable at `original`.
llvm::Align copyAlignment(ModuleLowering &module, llvm::Type *type, Value original);

/// A slot for such a copy.
llvm::AllocaInst *slotForCopy(FunctionLowering &fn, llvm::Type *type, Value original,
                              const llvm::Twine &name = "");

/// The first address from `address` on that has the alignment.
llvm::Value *alignUp(llvm::IRBuilderBase &b, llvm::Value *address, llvm::Align alignment);

} // namespace davit
