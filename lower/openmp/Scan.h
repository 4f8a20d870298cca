// Loops with `inscan` reductions, whose bodies `omp.scan` splits into two phases: one that feeds
// the scan, and one that reads it.
//
// A team runs its blocks twice. The first pass runs the feeding phase and keeps each iteration's
// running total; the threads then add up their totals in turn; the second pass runs the reading
// phase. Where that cannot be done, one thread runs the loop with the original as running total.

#pragma once

#include "lower/openmp/DataSharing.h"

namespace davit {

class Scan {
public:
  Scan(FunctionLowering &lowering, LoopNestOp loops, llvm::ArrayRef<DataSharing *> sharings);

  /// Emits the loop, shared by the team if `worksharing` is given. Returns this thread's range.
  Range emit(LoopNest &nest, const LoopNest::Hooks &hooks, Op worksharing);
  /// Emits what happens at the `omp.scan`.
  void reachDirective(ScanOp op);

private:
  struct Variable {
    DeclareReductionOp recipe;
    llvm::Type *type;
    llvm::Value *original, *own = nullptr, *storage = nullptr;
    Value argument{};
    /// A serial scan keeps its running total in the original, unless `init` reads that.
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
  std::optional<llvm::SmallVector<Op>> prelude; ///< Set if the phases run apart (ScanPhases.h).
  /// While phases run apart: the blocks on either side of the directive.
  llvm::BasicBlock *firstEnd = nullptr, *secondStart = nullptr;
};

} // namespace davit
