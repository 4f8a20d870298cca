// How many teams and threads the host asks for when it launches a kernel on a GPU.
//
// The rule is written once, as LLVM arithmetic. The host runs it, and `davit explain` folds it.

#pragma once

#include "analysis/LaunchBounds.h"

#include <llvm/IR/IRBuilder.h>

namespace davit {

/// The number of teams, the limit on their threads, and the iterations that they share. Each is an
/// i64 in which 0 leaves the choice to the runtime. If there are iterations, the number of teams
/// follows from them, and any other number would be right too.
using LaunchSize = std::array<llvm::Value *, 3>;

/// Gives one of the values of a `LaunchBounds`, or the target's `thread_limit`, as an i64.
using BoundValue = llvm::function_ref<llvm::Value *(Value)>;

struct LaunchFacts {
  BoundValue valueOf;
  llvm::Value *wantedThreads; ///< From `emitWantedThreads`.
  llvm::Value *trips;         ///< Null unless the bounds have a loop.
  bool isEmulated;
};

/// The most teams that the loop of the bounds gets.
uint64_t mostTeamsFor(const LaunchBounds &bounds);

/// The most threads that a `num_threads` of the bounds asks for; 0 if none does.
llvm::Value *emitWantedThreads(llvm::IRBuilderBase &b, const LaunchBounds &bounds,
                               BoundValue valueOf);

LaunchSize emitLaunchShape(llvm::IRBuilderBase &b, TargetOp op, const LaunchBounds &bounds,
                           const LaunchFacts &facts);

namespace gpu {
/// How many teams libomptarget launches unless it is told otherwise.
inline constexpr uint64_t defaultTeams = 3200;
} // namespace gpu

} // namespace davit
