// What the host can work out about a kernel before it launches it.
//
// The clauses that size a launch stand inside the target region. The host can evaluate one if its
// value comes from constants and from what the region is given, by ops that change nothing but the
// region's temporaries.

#pragma once

#include "analysis/ModuleAnalysis.h"

namespace davit {

struct LaunchBounds {
  /// The region's `teams`, if it has one.
  TeamsOp teams{};
  /// The clauses of `teams`. Each is null if it is not given or the host cannot evaluate it.
  Value numTeams{}, threadLimit{}, condition{};
  /// The only loop that the teams share, if the host can evaluate all its bounds.
  LoopNestOp loop{};
  /// Whether the threads of each team share that loop too.
  bool threadsShareLoop = false;
  /// The chunk sizes of its `dist_schedule` and `schedule`, if they are given and can be evaluated.
  Value teamChunk{}, threadChunk{};
  /// Whether a team has nothing to set up, copy or combine round its share of the loop.
  bool teamsAreCheap = false;
  /// The ops of the region that compute those values, each after those that it uses. Besides
  /// constants they use only the arguments of the region's `values` and `map` clauses.
  llvm::SmallVector<Op> ops{};

  /// The `num_threads` of the kernel's parallel regions. It is empty unless the host knows all the
  /// regions, and can evaluate all these clauses.
  llvm::SmallVector<Value> numThreads{};
  /// Whether another region has no such clause.
  bool hasDefaultRegion = false;
  /// Whether some region may have a `num_threads` that the host cannot evaluate.
  bool hasOtherThreads = false;
  /// The ops for `numThreads`. Their loads stand for what the device would read.
  llvm::SmallVector<Op> threadOps{};
};

/// The `teams` that stands directly in the region, or null.
TeamsOp teamsIn(TargetOp target);

LaunchBounds findLaunchBounds(ModuleAnalysis &analysis, TargetOp target);

} // namespace davit
