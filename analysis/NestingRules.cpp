// The restrictions of OpenMP 5.2's section "Nesting of Regions".

#include "analysis/Constructs.h"
#include "analysis/Nesting.h"

namespace davit {
namespace {

bool never(Op) { return false; }
/// `main` is the only function that is known to run outside all constructs.
bool isMain(Op op) { return op.is<FuncOp>() && op.symbol().str() == "main"; }

/// A region is closely nested in another if none of these lies between them.
bool startsTeam(Op op) { return isAnyOf<ParallelOp, TeamsOp, TargetOp>(op); }
bool isMasked(Op op) { return isAnyOf<MasterOp, MaskedOp>(op); }

bool needsWholeTeam(Op op) { return isWorksharing(op) || op.is<BarrierOp>(); }
bool splitsTeam(Op op) {
  return isWorksharing(op) || isTask(op) || isMasked(op) || isAnyOf<CriticalOp, OrderedOp>(op);
}
bool hidesPrimaryThread(Op op) { return isWorksharing(op) || isTask(op); }

bool ordersThreads(Op op) {
  const auto ordered = op.as<OrderedOp>();
  return ordered && (ordered.threads() || !ordered.simd());
}
bool ordersLanes(Op op) { return op.as<OrderedOp>().simd(); }
bool blocksOrdering(Op op) { return isAnyOf<CriticalOp, OrderedOp>(op) || isTask(op); }
bool isNoOrderedLoop(Op op) {
  const auto loop = op.as<WsloopOp>();
  return !(loop.ordered() && loop.orderedLoops() == 0) &&
         (isWorksharing(op) || startsTeam(op) || isMain(op));
}
bool bindsOrdered(Op op) { return op.is<WsloopOp>() || startsTeam(op); }
template <typename View> bool isOtherThan(Op op) {
  return (isConstruct(op) && !op.is<View>()) || isMain(op);
}

// OpenMP 6.0 lets atomics stand in `teams` and in concurrent loops, and compilers long have.
bool fitsAnyLoop(Op op) { return isAtomicConstruct(op) || isAnyOf<LoopOp, SimdOp, ErrorOp>(op); }
bool isUnfitForSimd(Op op) {
  return isConstruct(op) && !fitsAnyLoop(op) && !ordersLanes(op) && !op.is<ScanOp>();
}
bool isConcurrent(Op op) { return op.is<LoopOp>() || OrderClause(op); }
bool isUnfitForConcurrent(Op op) {
  return isConstruct(op) && !fitsAnyLoop(op) && !isAnyOf<ParallelOp, ScanOp>(op) &&
         !op.parent().has(Trait::LoopWrapper);
}
bool isUnfitForTeams(Op op) {
  return isConstruct(op) && !fitsAnyLoop(op) && !isAnyOf<ParallelOp, DistributeOp>(op);
}

/// Whether it is a `teams` that is not the body of a `target`.
bool isHostTeams(Op op) { return op.is<TeamsOp>() && !op.parent().is<TargetOp>(); }

// In the composite with a worksharing loop, `parallel` stands between `teams` and `distribute`.
bool needsTeams(Op op) {
  return findInside(op.as<ParallelOp>().body(), wrapsWsloop) ||
         (op.is<DistributeOp>() && !wrapsWsloop(op)) || op.as<LoopOp>().bind() == Binding::Teams;
}

bool cancelsTaskgroup(Op op) { return op.as<CancelOp>().kind() == CancelKind::Taskgroup; }
bool isTaskgroup(Op op) {
  return op.is<TaskgroupOp>() || (op.is<TaskloopOp>() && !NogroupClause(op));
}
bool isOutsideTaskgroups(Op op) { return startsTeam(op) || isMain(op); }

constexpr NestingRule rules[] = {
    {isConstruct, isAnyOf<AtomicUpdateOp>, never, "cannot run inside {0}"},
    {isUnfitForSimd, isAnyOf<SimdOp>, never, "cannot run inside {0}"},
    {isTargetConstruct, isAnyOf<TargetOp>, never, "cannot run inside {0}"},
    {isHostTeams, isConstruct, never,
     "cannot run inside {0}; it stands outside all constructs or directly in 'omp.target'"},
    {isUnfitForTeams, isAnyOf<TeamsOp>, isConstruct, "cannot be strictly nested in {0}", true},
    {needsWholeTeam, splitsTeam, startsTeam, "cannot be closely nested in {0}"},
    {isMasked, hidesPrimaryThread, startsTeam, "cannot be closely nested in {0}"},
    {isUnfitForConcurrent, isConcurrent, isAnyOf<ParallelOp>,
     "cannot run inside {0}, whose iterations are concurrent"},
    {ordersThreads, blocksOrdering, bindsOrdered, "cannot be closely nested in {0}"},
    {ordersThreads, isNoOrderedLoop, bindsOrdered,
     "must be closely nested in an 'omp.wsloop' with a plain 'ordered' clause, not in {0}"},
    {ordersLanes, isOtherThan<SimdOp>, isConstruct,
     "with 'simd' must be closely nested in 'omp.simd', not in {0}"},
    {needsTeams, isOtherThan<TeamsOp>, isConstruct,
     "shares a loop among teams, so it must be strictly nested in 'omp.teams', not in {0}"},
    {cancelsTaskgroup, isOutsideTaskgroups, isTaskgroup, "has no 'omp.taskgroup' to cancel in {0}"},
};

} // namespace

llvm::ArrayRef<NestingRule> nestingRules() { return rules; }

} // namespace davit
