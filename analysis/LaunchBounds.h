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
  /// The clause of the kernel's only `parallel`.
  Value numThreads{};
  /// The only loop that the teams share, if the host can evaluate all its bounds.
  LoopNestOp loop{};
  /// The ops of the region that compute those values, each after those that it uses. Besides
  /// constants they use only the arguments of the region's `values` and `map` clauses.
  llvm::SmallVector<Op> ops{};
};

/// The `teams` that stands directly in the region, or null.
TeamsOp teamsIn(TargetOp target);

LaunchBounds findLaunchBounds(ModuleAnalysis &analysis, TargetOp target);

} // namespace davit
