// OpenMP's rules for which regions may be nested in which. docs/nesting.md lists them.

#pragma once

#include <davit/IR.h>

namespace davit {

class ConstructGraph;

/// The module must verify. A violation that lies behind a call and may never happen is a warning.
Diagnostics checkNesting(const Module &module);
Diagnostics checkNesting(const ConstructGraph &graph);
/// Checks a function whose code will stand inside constructs of other modules, innermost first.
Diagnostics checkNesting(const ConstructGraph &graph, Op function, llvm::ArrayRef<Op> enclosing);

/// No path may lead from an `outer` node to an `inner` construct without passing a `shield`.
struct NestingRule {
  using Test = bool (*)(Op);
  Test inner, outer, shield;
  /// Follows the inner construct's name; `{0}` is the outer one's.
  const char *message;
  /// Whether code that breaks the rule runs properly all the same, if it is hidden in a callback.
  bool isToleratedInCallbacks = false;
};

/// The rules that `checkNesting` applies. Where two apply, the earlier has the clearer message.
llvm::ArrayRef<NestingRule> nestingRules();

/// Checks a construct against the one that it binds to, which must hold it in the same function.
void checkBinding(const ConstructGraph &graph, Op construct, Diagnostics &diagnostics);

} // namespace davit
