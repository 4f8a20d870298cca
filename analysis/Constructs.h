// Small questions about OpenMP's constructs that the analyses and the lowering share.

#pragma once

#include "ir/Queries.h"

namespace davit {

/// The op itself if it matches, or else the innermost op round it that does; null if none does.
inline Op findOutward(Op op, llvm::function_ref<bool(Op)> matches) {
  while (op && !matches(op))
    op = op.parent();
  return op;
}

inline bool isConstruct(Op op) { return op.has(Trait::Construct); }

/// The innermost construct whose region holds the op; null if it is orphaned.
inline Op enclosingConstruct(Op op) { return findOutward(op.parent(), isConstruct); }

/// The node of the construct graph to whose own code the op belongs.
inline Op enclosingNode(Op op) {
  const Op construct = enclosingConstruct(op);
  return construct ? construct : op.topLevel();
}

/// The first reachable op that stands directly in the region and matches; null if there is none.
inline Op findInside(Region region, llvm::function_ref<bool(Op)> matches) {
  for (const Block block : region.reachableBlocks())
    for (const Op op : block.ops())
      if (matches(op))
        return op;
  return {};
}

template <typename... Views> bool isAnyOf(Op op) { return (op.is<Views>() || ...); }

/// The loop nest, or the next wrapper, that stands directly in a loop wrapper.
inline Op wrappedBy(Op wrapper) { return wrapper.region(0).entry().front(); }

inline bool wrapsWsloop(Op op) { return op.is<DistributeOp>() && wrappedBy(op).is<WsloopOp>(); }

inline bool isWorksharing(Op op) {
  return isAnyOf<WsloopOp, SectionsOp, SingleOp, ScopeOp>(op) ||
         op.as<LoopOp>().bind() == Binding::Parallel;
}

/// Whether the op is a `parallel` whose clauses may give it fewer threads than the default.
inline bool mayHaveFewerThreads(Op op) {
  return op.is<ParallelOp>() && (NumThreadsClause(op) || IfClause(op));
}

inline bool isTask(Op op) { return isAnyOf<TaskOp, TaskloopOp>(op); }

inline bool isAtomicConstruct(Op op) {
  return isAnyOf<AtomicReadOp, AtomicWriteOp, AtomicUpdateOp, AtomicCompareOp>(op);
}

inline bool isTargetConstruct(Op op) {
  return isAnyOf<TargetOp, TargetDataOp, TargetEnterDataOp, TargetExitDataOp, TargetUpdateOp>(op);
}

inline bool isInscan(Op op) {
  return ReductionClause(op).reductionModifier() == ReductionModifier::Inscan;
}

/// Whether `cancel` of this kind applies to the construct.
inline bool isCancelledBy(Op construct, CancelKind kind) {
  return kind == CancelKind::Parallel   ? construct.is<ParallelOp>()
         : kind == CancelKind::Loop     ? construct.is<WsloopOp>()
         : kind == CancelKind::Sections ? construct.is<SectionsOp>()
                                        : isTask(construct);
}

} // namespace davit
