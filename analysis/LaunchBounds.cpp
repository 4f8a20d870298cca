#include "analysis/LaunchBounds.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

/// Longer chains of ops are left to the device, which keeps the search shallow.
constexpr unsigned maxDepth = 32;

/// The one construct that stands directly in the op's body, if no other code there could start one.
Op soleConstructIn(Op op) {
  Op sole;
  for (const Block block : op.region(0).reachableBlocks())
    for (const Op inner : block.ops()) {
      if (inner.is<CallOp>() || inner.is<HostOp>() || (sole && inner.regionCount() != 0))
        return {};
      if (inner.regionCount() != 0)
        sole = inner;
    }
  return sole;
}

/// Whether the op may run though the region might not have reached it.
bool isHarmless(Op op) {
  if (op.is<SDivOp>() || op.is<UDivOp>() || op.is<SRemOp>() || op.is<URemOp>())
    return op.get<Value>(1).integer().value_or(0) > 0;
  return op.has(Trait::Pure);
}

/// Which of the region's variables the host may read in their place.
enum class Reads {
  /// Copies that the region never changes: the device sees the same values.
  UnchangedCopies,
  /// Any that is mapped. OpenMP has the host evaluate the clauses of `teams`.
  Mapped,
};

class Evaluator {
public:
  explicit Evaluator(TargetOp target);
  /// Whether the host can evaluate all the values; if so, notes the ops that it needs.
  bool accept(llvm::ArrayRef<Value> values, Reads reads);
  llvm::SmallVector<Op> takeOps() { return ops.takeVector(); }

private:
  bool collect(Value value, Reads reads, unsigned depth);

  llvm::DenseSet<Value> passed, mapped, unchangedCopies;
  llvm::SetVector<Op, llvm::SmallVector<Op>> ops;
};

Evaluator::Evaluator(TargetOp target) {
  passed.insert_range(target.valuesArguments());
  for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments())) {
    const MapInfoOp map = handle.definingOp().as<MapInfoOp>();
    if (map.pointerAddress() || !map.bounds().empty())
      continue;
    mapped.insert(argument);
    if (map.byCopy())
      unchangedCopies.insert(argument);
  }
  const auto forget = [&](Value used) { unchangedCopies.erase(used); };
  target.walk([&](Op op) {
    if (!op.is<LoadOp>())
      op.forEachOperand(forget);
  });
}

bool Evaluator::accept(llvm::ArrayRef<Value> values, Reads reads) {
  const size_t before = ops.size();
  if (llvm::all_of(values, [&](Value value) { return value && collect(value, reads, 0); }))
    return true;
  while (ops.size() > before)
    ops.pop_back();
  return false;
}

bool Evaluator::collect(Value value, Reads reads, unsigned depth) {
  if (value.constant())
    return !value.symbol();
  const Op op = value.definingOp();
  if (!op || ops.contains(op))
    return op || passed.contains(value);

  bool known = false;
  if (const LoadOp load = op.as<LoadOp>()) {
    known = (reads == Reads::Mapped ? mapped : unchangedCopies).contains(load.address());
  } else if (depth < maxDepth && isHarmless(op)) {
    known = true;
    op.forEachOperand([&](Value operand) { known = known && collect(operand, reads, depth + 1); });
  }
  if (known)
    ops.insert(op);
  return known;
}

/// Follows a chain of sole constructs from `teams` down to a loop that is shared among the teams.
LoopNestOp distributedLoop(TeamsOp teams) {
  bool distributed = false;
  for (Op op = soleConstructIn(teams); op; op = soleConstructIn(op)) {
    if (op.is<LoopNestOp>())
      return distributed ? op.as<LoopNestOp>() : LoopNestOp{};
    distributed |= op.is<DistributeOp>() || op.is<LoopOp>();
  }
  return {};
}

} // namespace

TeamsOp teamsIn(TargetOp target) {
  for (const Block block : target.body().reachableBlocks())
    for (const Op op : block.ops())
      if (op.is<TeamsOp>())
        return op.as<TeamsOp>();
  return {};
}

LaunchBounds findLaunchBounds(TargetOp target) {
  LaunchBounds bounds{.teams = teamsIn(target)};
  const Op league = bounds.teams ? Op(bounds.teams) : Op(target);
  const ParallelOp parallel = soleConstructIn(league).as<ParallelOp>();
  if (!bounds.teams && !parallel)
    return bounds;

  // The stricter rule goes first, because an op that was accepted once is not examined again.
  Evaluator evaluator(target);
  if (parallel && evaluator.accept(parallel.numThreads(), Reads::UnchangedCopies))
    bounds.numThreads = parallel.numThreads();
  if (bounds.teams) {
    if (const LoopNestOp loop = distributedLoop(bounds.teams)) {
      llvm::SmallVector<Value> operands;
      loop.forEachOperand([&](Value operand) { operands.push_back(operand); });
      if (evaluator.accept(operands, Reads::UnchangedCopies))
        bounds.loop = loop;
    }
    if (evaluator.accept(bounds.teams.numTeams(), Reads::Mapped))
      bounds.numTeams = bounds.teams.numTeams();
    if (evaluator.accept(bounds.teams.threadLimit(), Reads::Mapped))
      bounds.threadLimit = bounds.teams.threadLimit();
    if (evaluator.accept(bounds.teams.ifExpr(), Reads::Mapped))
      bounds.condition = bounds.teams.ifExpr();
  }
  bounds.ops = evaluator.takeOps();
  return bounds;
}

} // namespace davit
