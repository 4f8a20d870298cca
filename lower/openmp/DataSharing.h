// The private, lastprivate, linear, reduction and allocate clauses of any construct on any device.
//
// Each variable gets a copy, and the region argument that stands for it is bound to that copy.
// Values that no clause names are shared, and are left alone.

#pragma once

#include "analysis/Constructs.h"
#include "lower/openmp/LastStores.h"
#include "lower/openmp/TeamsTotal.h"

namespace davit {

class DataSharing {
public:
  /// A variable's copy: the value that the body uses, and the memory that Davit provided.
  struct Copy {
    llvm::Value *own = nullptr, *storage = nullptr;
  };

  struct Variable {
    Value operand, argument;
    Op recipe{};
    Value allocator{};
    int64_t align = 0;
    bool isLast = false, isConditional = false;
    llvm::Value *original = nullptr;
    Copy copy{};
    std::optional<TeamsTotal> total{};
  };

  /// Takes the op's clauses. Its reductions are among the workers of `sharedBy`.
  DataSharing(FunctionLowering &lowering, Op construct, Level sharedBy);

  /// Makes all the copies.
  void enter();
  /// Combines the reductions and destroys the copies.
  void leave();

  // Loops and sections.

  FromCreator fromCreator;

  /// Whether an original is both read on entry and written later, or the clause asks for a barrier.
  bool needsEntryBarrier() const;
  bool scans() const { return isInscan(op); }
  bool tracksStores() const { return bool(lastStores); }
  /// An i1 that says whether one thread must run all iterations; null if that is never so.
  llvm::Value *needsOneThread() { return lastStores ? lastStores->needsOneThread() : nullptr; }
  bool hasLastValues() const;
  /// In a composite, lets a conditional lastprivate tell `outer` which iteration stored its value.
  void countIterationsWith(DataSharing &outer) { outerStores = outer.lastStores.get(); }
  void beginIteration(llvm::Value *number);
  /// Gives the originals the values of the copies, right after the last iteration.
  void copyOut();
  /// Whether all that the copies own is the storage that Davit gave them.
  bool copiesAreFlat() const;

  // The steps of `enter` and `leave`, for constructs that make copies in another place.

  llvm::MutableArrayRef<Variable> privates() { return privateVariables; }
  llvm::ArrayRef<Variable> reductions() const { return reductionVariables; }
  /// The type of the storage that `makeCopy` may be given; null if it would not use it.
  llvm::Type *storageType(const Variable &variable);
  /// Allocates (unless `storage` is given), initializes and, for firstprivate, assigns.
  Copy makeCopy(const Variable &variable, llvm::Value *original, llvm::Value *storage = nullptr);
  void adopt(Variable &variable, Copy copy);
  /// The rest of `enter`, once all of `privates` have been adopted.
  void enterRest();
  bool needsRelease() const;
  void release();

private:
  struct Linear {
    llvm::Type *type;
    llvm::Value *original, *own, *start, *step;
  };
  void takePrivates();
  bool hasTaskgroup() const;
  void takeAllocators();
  llvm::Value *allocate(const Variable &variable);
  bool readsOriginal(const Variable &reduction) const;
  void enterLinears();
  void enterReduction(Variable &variable);
  void combine();

  FunctionLowering &fn;
  Op op;
  Level level;
  llvm::SmallVector<Variable, 2> privateVariables, reductionVariables;
  llvm::SmallVector<Linear, 1> linears;
  std::unique_ptr<LastStores> lastStores;
  LastStores *outerStores = nullptr;
};

} // namespace davit
