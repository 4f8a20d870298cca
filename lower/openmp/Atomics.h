// Atomic access to a value of any type. What the processor cannot do in one instruction is left to
// libatomic, as clang and flang leave it, so that their accesses and Davit's exclude each other. A
// GPU has no libatomic, and takes one of a table of locks, chosen by the address.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

struct AtomicAccess {
  llvm::Type *type;
  llvm::Value *address;
  llvm::AtomicOrdering ordering;
};

struct AtomicResult {
  llvm::Value *before, *after;
};

/// Whether values of the type fill a naturally aligned word of at most 8 bytes.
bool isLockFree(FunctionLowering &fn, llvm::Type *type);

/// Replaces the value by `compute(value)`, which emits `region` over its first argument. The region
/// is looked at to see whether one instruction does the same.
AtomicResult emitAtomicUpdate(FunctionLowering &fn, const AtomicAccess &access, Region region,
                              llvm::function_ref<llvm::Value *(llvm::Value *)> compute);

} // namespace davit
