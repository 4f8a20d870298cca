// Applies the recipes, `omp.private` and `omp.declare_reduction`, to one variable.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// One thread's share in a reduction. Both are addresses, also for a recipe that takes values.
struct Reduction {
  DeclareReductionOp recipe;
  llvm::Value *original = nullptr, *own = nullptr;
};

/// Emits a region of a recipe, as `lowerRegion` does.
llvm::Value *inlineRecipe(FunctionLowering &fn, Region region,
                          llvm::ArrayRef<llvm::Value *> arguments, llvm::Value *fallback = nullptr);

/// Makes a private copy in `storage` (null for a recipe `by_value`) and returns the copy.
llvm::Value *initializePrivate(FunctionLowering &fn, PrivateOp recipe, llvm::Value *original,
                               llvm::Value *storage);
/// Assigns by a privatizer, or by a function of (destination, source).
llvm::Value *assign(FunctionLowering &fn, Op copier, llvm::Value *from, llvm::Value *to);
void destroyPrivate(FunctionLowering &fn, PrivateOp recipe, llvm::Value *own);
/// Reports a recipe's `init` that plainly keeps the copy on the stack, which a task would outlive.
void refuseCopyOnStack(FunctionLowering &fn, Op construct, Region init);

/// Puts the identity in `storage` (null: a new slot) and returns the address of the copy.
llvm::Value *initializeReduction(FunctionLowering &fn, DeclareReductionOp recipe,
                                 llvm::Value *original, llvm::Value *storage = nullptr);
/// Combines the value at `from` into the one at `into`, without synchronization.
void combineInto(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *into,
                 llvm::Value *from);
void destroyReduction(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *own);
/// The lock for the originals that no atomic instruction can update.
llvm::Value *reductionLock(FunctionLowering &fn);

} // namespace davit
