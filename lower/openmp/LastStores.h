// Conditional lastprivate: the original gets the value of the last iteration that assigned to it.
//
// Each write to a copy stamps it with the number of the iteration, and the highest stamp wins.
// If the address escapes, for example into another file, writes cannot be seen. Then one thread
// runs all iterations on a copy that starts as the original, so the copy's final value is right. If
// the loop's schedule forbids that, a change of the value counts as a write.

#pragma once

#include "lower/openmp/Platform.h"

namespace davit {

class LastStores {
public:
  /// In a composite, `outer` is that of an outer wrapper, if one has such variables too.
  LastStores(FunctionLowering &lowering, Op construct, Level sharedBy, LastStores *outer);

  /// Returns the address by which the body must know the copy.
  llvm::Value *add(PrivateOp recipe, llvm::Value *original, llvm::Value *own);
  void beginIteration(llvm::Value *number);
  /// An i1 that says whether one thread must run all iterations.
  llvm::Value *needsOneThread();
  /// Assigns to the originals, once the body has been emitted.
  void copyOut();

private:
  struct Variable {
    PrivateOp recipe;
    llvm::Value *original, *own;
    /// Holds the clock's value at the latest write, or 0.
    llvm::Value *stamp;
  };
  llvm::Value *isBlind();
  void stampChanges(const Variable &variable);
  void copyOutIfLatest(const Variable &variable);

  FunctionLowering &fn;
  Op op;
  Level level;
  bool mayUseOneThread;
  llvm::SmallVector<Variable, 1> variables;
  /// Holds one more than the number of the current iteration.
  llvm::Value *clock;
  llvm::Function *marker;
  llvm::SmallVector<llvm::Instruction *, 1> clockTicks;
  /// Sets the flag which says that writes may go unseen. Its value is settled in `copyOut`.
  llvm::StoreInst *blindness;
  llvm::Instruction *copiesReady = nullptr;
};

} // namespace davit
