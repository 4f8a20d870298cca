// What `omp.simd` and `order(concurrent)` tell LLVM's vectorizer about a loop.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

class Lanes {
public:
  /// Takes the clauses of `simd`, which may be null. `anyOrder` says that some wrapper lets the
  /// iterations run in any order, and `flatCopies` that private copies own nothing but their slots.
  Lanes(FunctionLowering &lowering, SimdOp simd, bool anyOrder, bool flatCopies);

  /// Emits the loop; for an `if` clause twice, with and without vectors. In a nest of such loops
  /// only the innermost gets vectors, or the code would double at each level.
  void emitVersions(Emit loop);
  void annotate(llvm::BranchInst *latch, llvm::SmallVectorImpl<llvm::Metadata *> &hints);

private:
  bool isPerLane(llvm::Value *object) const;
  bool iterationsAreIndependent(llvm::ArrayRef<llvm::Instruction *> accesses) const;

  FunctionLowering &fn;
  SimdOp op;
  bool concurrent, flat, vectorize = true;
  llvm::Value *condition = nullptr;
  llvm::SmallVector<llvm::Value *> streamed;
  /// The last slot from before the loop's body; any later one is the body's own.
  llvm::Instruction *lastOuterSlot = nullptr;
  llvm::SmallPtrSet<llvm::Value *, 8> bodySlots;
};

} // namespace davit
