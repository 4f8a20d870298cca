// Loops with `inscan` reductions, whose bodies `omp.scan` splits into two phases: one that feeds
// the scan, and one that reads it.
//
// A team runs its blocks twice. The first pass runs the feeding phase and keeps each iteration's
// running total; the threads then add up their totals in turn; the second pass runs the reading
// phase. Where that cannot be done, one thread runs the loop with the original as running total.

#pragma once

#include "lower/openmp/DataSharing.h"
#include "lower/openmp/LoopNest.h"

namespace davit {

class Scan {
public:
  static bool isIn(llvm::ArrayRef<DataSharing *> sharings);
  Scan(FunctionLowering &lowering, LoopNestOp loops, llvm::ArrayRef<DataSharing *> sharings);

  /// Emits the loop, shared by the team if there is a `worksharing` op. Returns this thread's
  /// range.
  Range emit(LoopNest &nest, const LoopNest::Hooks &hooks, Op worksharing);
  /// Emits what happens at the `omp.scan`.
  void reachDirective(ScanOp op);

private:
  struct Variable {
    DeclareReductionOp recipe;
    llvm::Value *original, *own = nullptr, *storage = nullptr;
    Value argument{};
    /// On one thread, only an `init` that reads the original needs a `total` apart from that.
    llvm::Value *total = nullptr, *prefixes = nullptr;
    /// Where `init` yields the copy, each run of it may yield another. This slot holds the latest.
    llvm::Value *latest = nullptr;
  };
  enum class Phase : uint8_t { First, Second };

  bool canRunPhasesApart();
  void emitSerial(LoopNest &nest, LoopNest::Hooks hooks, Range range);
  void emitTwoPasses(LoopNest &nest, const LoopNest::Hooks &hooks, Op worksharing, Range block);
  void emitPass(LoopNest &nest, LoopNest::Hooks hooks, Range block, bool feeding);
  void emitPhase(Phase phase);
  void addTotalsInTurn(Op worksharing);
  llvm::Value *copyOf(const Variable &variable);
  void reset();
  void feedOriginals();
  void readOriginals();

  FunctionLowering &fn;
  LoopNestOp loop;
  ScanOp directive;
  bool inclusive = true;
  llvm::SmallVector<Variable, 2> variables;
  llvm::SmallVector<Op> prelude; ///< See ScanPhases.h.
  /// While phases run apart: the blocks on either side of the directive.
  bool apart = false;
  llvm::BasicBlock *firstEnd = nullptr, *secondStart = nullptr;
};

} // namespace davit
