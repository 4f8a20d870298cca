// The nesting rules as data, apart from the search that applies them.

#pragma once

#include "analysis/ConstructGraph.h"

namespace davit {

/// No path may lead from an `outer` node to an `inner` construct without passing a `shield`.
struct NestingRule {
  using Test = bool (*)(Op);
  Test inner, outer, shield;
  /// Follows the inner construct's name; `{0}` is the outer one's.
  const char *message;
};

/// Where two rules apply, the first says it better.
llvm::ArrayRef<NestingRule> nestingRules();

/// Checks a construct against the one that it binds to, which must hold it in the same function.
void checkBinding(const ConstructGraph &graph, Op construct, Diagnostics &diagnostics);

} // namespace davit
