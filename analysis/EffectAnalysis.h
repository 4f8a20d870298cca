// What each op, construct and function may do, through any depth of calls and recipes.
//
// One scan finds the effects of each node's own code, and the solver passes them up the graph of
// constructs and calls. Both take linear time.

#pragma once

#include "analysis/Effects.h"

#include <davit/IR.h>

#include <llvm/ADT/DenseSet.h>

namespace davit {

class ConstructGraph;

/// A set of effects, each with a *witness*: one op that has it.
class EffectSummary {
public:
  /// The witness of one of these effects in the code that Davit can see; null if there is none.
  Op shows(EffectSet wanted) const;
  /// Such a witness or, failing that, an op that runs code which Davit cannot see.
  Op may(EffectSet wanted) const { return shows(found.hasAny(wanted) ? wanted : unseenCode); }
  EffectSet effects() const { return found; }

  void add(EffectSet effects, Op witness);
  void add(const EffectSummary &other);

private:
  EffectSet found;
  /// Each effect is in at most one entry, so the list stays short.
  llvm::SmallVector<std::pair<EffectSet, Op>, 2> witnesses;
};

/// The effects of a directive itself, without those of its body and its recipes.
EffectSet directiveEffects(Op construct);

class EffectAnalysis {
public:
  explicit EffectAnalysis(const ConstructGraph &constructs);

  /// The effects of the body of a function, construct or recipe, and of the recipes that it names.
  const EffectSummary &inside(Op node) const;
  /// The effects of running any reachable op: with its regions, and for a call with its callee.
  EffectSummary of(Op op) const;

private:
  void addRegions(EffectSummary &summary, Op owner, Op node, bool deep) const;
  void addOp(EffectSummary &summary, Op op, Op node, bool deep) const;
  void addCall(EffectSummary &summary, Op site, Op callee, bool deep) const;
  EffectSet scalarEffects(Op op, Op node, EffectSet known) const;
  bool isOwnVariable(Value address, Op node) const;
  bool addDerivedEffects();
  bool mayShrinkTeam(Op parallel) const;

  const ConstructGraph &graph;
  std::vector<EffectSummary> summaries; ///< By node.
  llvm::DenseSet<Value> privateCopies;
};

} // namespace davit
