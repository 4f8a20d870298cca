// What team-level code does on a GPU, where a loop that is spread counts as a parallel region.

#pragma once

#include "analysis/ModuleAnalysis.h"

namespace davit {

/// A loop of team-level code with no parallel region in it, which one thread of the team runs.
struct SerialLoop {
  /// The loop's outermost op or, for a cycle of branches, an op in it.
  Op place;
  /// An op of the loop that has a side effect; null if there is none.
  Op write;
};

class TeamLevel {
public:
  explicit TeamLevel(ModuleAnalysis &analysed) : analysis(analysed) {}

  /// Whether the op is a `parallel`, or a loop that is spread over the team's threads.
  bool isRegion(Op op);
  /// The effects of a construct's body, or of running an op, in which each region is one step.
  EffectSummary inside(Op construct);
  EffectSummary of(Op op);

  /// The serial loops in the op's own regions. Loops inside those loops are left out.
  llvm::SmallVector<SerialLoop> serialLoops(Op op);
  /// A side effect that a serial loop repeats, in the op or in a function that it calls on the way
  /// to a region; null if there is none.
  Op repeatedWrite(Op op, unsigned depth = 0);

private:
  Op spreadLoopBehind(Op function);
  void addCycles(Region region, llvm::SmallVectorImpl<SerialLoop> &loops,
                 llvm::DenseSet<Block> &inCycles);

  ModuleAnalysis &analysis;
  llvm::DenseMap<Op, bool> spread;
  /// By node of the graph; empty until a call is met.
  std::vector<Op> spreadBehind;
  llvm::DenseMap<Op, Op> repeatedWrites;
};

} // namespace davit
