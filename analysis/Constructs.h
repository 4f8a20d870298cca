// Small questions about OpenMP's constructs that the analyses and the lowering share.

#pragma once

#include <davit/IR.h>

namespace davit {

/// The innermost construct whose region holds the op; null if it is orphaned.
inline Op enclosingConstruct(Op op) {
  do
    op = op.parent();
  while (op && !op.has(Trait::Construct));
  return op;
}

/// The node of the construct graph to whose own code the op belongs.
inline Op enclosingNode(Op op) {
  const Op construct = enclosingConstruct(op);
  return construct ? construct : op.topLevel();
}

template <typename... Views> bool isAnyOf(Op op) { return (op.is<Views>() || ...); }

inline bool isWorksharing(Op op) {
  return isAnyOf<WsloopOp, SectionsOp, SingleOp, ScopeOp>(op) ||
         op.as<LoopOp>().bind() == Binding::Parallel;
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

/// Whether the op is a `parallel` whose clauses may give it fewer threads than the default.
inline bool mayLeaveThreadsOut(Op op) {
  return op.is<ParallelOp>() && (NumThreadsClause(op) || IfClause(op));
}

/// Whether `cancel` of this kind applies to the construct.
inline bool isCancelledBy(Op construct, CancelKind kind) {
  return kind == CancelKind::Parallel   ? construct.is<ParallelOp>()
         : kind == CancelKind::Loop     ? construct.is<WsloopOp>()
         : kind == CancelKind::Sections ? construct.is<SectionsOp>()
                                        : isTask(construct);
}

} // namespace davit
