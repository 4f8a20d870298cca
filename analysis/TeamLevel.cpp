#include "analysis/TeamLevel.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/Solver.h"
#include "analysis/SpreadLoops.h"

#include <llvm/ADT/MapVector.h>

namespace davit {
namespace {

/// A longer chain of calls is taken to repeat a side effect, which keeps the search shallow.
constexpr unsigned deepestCall = 32;

void forEachOpIn(Op owner, llvm::function_ref<void(Op)> visit) {
  for (unsigned i = 0; i < owner.regionCount(); ++i)
    for (const Block block : owner.region(i).reachableBlocks())
      for (const Op op : block.ops())
        visit(op);
}

/// A store into part of a variable, in the op or its regions. Even the team's own array may need a
/// guard, if a region writes it too.
Op findStoreToPart(Op root) {
  Op found;
  root.walk([&](Op op) {
    const Value address = op.is<StoreOp>() ? op.as<StoreOp>().address() : bulkDestination(op);
    if (!found && address.definingOp().is<GepOp>())
      found = op;
  });
  return found;
}

Op sideEffectOf(Op op, const EffectSummary &effects) {
  const Op write = effects.may(Effect::Writes);
  return write ? write : findStoreToPart(op);
}

} // namespace

bool TeamLevel::isRegion(Op op) {
  if (!sharesAmongTeams(op))
    return op.is<ParallelOp>();
  const auto [entry, isNew] = spread.try_emplace(op);
  if (isNew)
    entry->second = bool(planSpread(analysis, op));
  return entry->second;
}

Op TeamLevel::spreadLoopBehind(Op function) {
  const ConstructGraph &graph = analysis.graph();
  if (spreadBehind.empty()) {
    for (const Op node : graph.ops())
      spreadBehind.push_back(sharesAmongTeams(node) && isRegion(node) ? node : Op());
    propagate(graph.whole(), [&](uint32_t into, uint32_t from) {
      if (!spreadBehind[into])
        spreadBehind[into] = spreadBehind[from];
    });
  }
  return spreadBehind[graph.nodeOf(function)];
}

// Only `target` and `teams` can hold a loop that is spread, and only in their own code or a callee.
EffectSummary TeamLevel::inside(Op construct) {
  const EffectAnalysis &effects = analysis.effects();
  if (!isAnyOf<TargetOp, TeamsOp>(construct))
    return effects.inside(construct);
  EffectSummary summary;
  forEachOpIn(construct, [&](Op op) { summary.add(of(op)); });
  for (const ConstructGraph::Edge &edge : analysis.graph().edges(construct))
    if (edge.kind == ConstructGraph::Edge::Uses)
      summary.add(effects.inside(edge.target));
  return summary;
}

EffectSummary TeamLevel::of(Op op) {
  EffectSummary summary;
  if (isRegion(op) || op.is<TeamsOp>()) {
    summary.add(directiveEffects(op), op);
    op.is<TeamsOp>() ? summary.add(inside(op)) : summary.add(Effect::Forks, op);
    return summary;
  }
  summary = analysis.effects().of(op);
  const Op callee = op.is<CallOp>() ? calleeOf(op.as<CallOp>()) : Op();
  if (callee && summary.shows(Effect::RunsConstruct))
    if (const Op loop = spreadLoopBehind(callee))
      summary.add(Effect::Forks, loop);
  return summary;
}

/// Finds the cycles that remain once the blocks with a region are cut out.
void TeamLevel::addCycles(Region region, llvm::SmallVectorImpl<SerialLoop> &loops,
                          llvm::DenseSet<Block> &inCycles) {
  const auto forks = [&](Op op) { return bool(of(op).shows(Effect::Forks)); };
  llvm::MapVector<Block, size_t> numbers;
  for (const Block block : region.reachableBlocks())
    if (block != region.entry() && llvm::none_of(block.ops(), forks))
      numbers.try_emplace(block, numbers.size());
  std::vector<std::pair<size_t, size_t>> branches;
  for (const auto &[block, number] : numbers)
    block.back().forEachSuccessor([&, from = number](Block next) {
      if (numbers.contains(next))
        branches.emplace_back(from, numbers.lookup(next));
    });
  if (branches.empty())
    return;

  const std::vector<uint32_t> components = findComponents(boost::compressed_sparse_row_graph<>(
      boost::edges_are_sorted, branches.begin(), branches.end(), numbers.size()));
  llvm::MapVector<uint32_t, SerialLoop> cycles;
  for (const auto &[from, to] : branches) {
    const Block block = numbers.begin()[from].first;
    if (components[from] != components[to] || !inCycles.insert(block).second)
      continue;
    SerialLoop &loop = cycles[components[from]];
    for (const Op op : block.ops()) {
      if (!loop.place.location().line)
        loop.place = op;
      if (!loop.write)
        loop.write = sideEffectOf(op, of(op));
    }
  }
  llvm::append_range(loops, llvm::make_second_range(cycles));
}

llvm::SmallVector<SerialLoop> TeamLevel::serialLoops(Op op) {
  llvm::SmallVector<SerialLoop> loops;
  llvm::DenseSet<Block> inCycles;
  for (unsigned i = 0; i < op.regionCount(); ++i)
    addCycles(op.region(i), loops, inCycles);
  forEachOpIn(op, [&](Op inner) {
    if (inner.regionCount() == 0 || inCycles.contains(inner.block()) || isRegion(inner))
      return;
    const bool isLoop = inner.has(Trait::LoopWrapper) || inner.is<LoopNestOp>();
    if (!isLoop || of(inner).shows(Effect::Forks))
      return loops.append(serialLoops(inner));
    const EffectSummary body = isConstruct(inner) ? inside(inner) : of(inner);
    loops.push_back({inner, sideEffectOf(inner, body)});
  });
  return loops;
}

// A call that leads to no region gets one guard, whatever it does.
Op TeamLevel::repeatedWrite(Op op, unsigned depth) {
  if (const auto known = repeatedWrites.find(op); known != repeatedWrites.end())
    return known->second;
  repeatedWrites[op] = {}; // ends a recursion
  Op found;
  for (const SerialLoop &loop : serialLoops(op))
    found = found ? found : loop.write;
  llvm::SmallVector<Op> pending{op};
  while (!found && !pending.empty())
    forEachOpIn(pending.pop_back_val(), [&](Op inner) {
      if (found || isRegion(inner))
        return;
      if (inner.regionCount() != 0)
        pending.push_back(inner);
      else if (inner.is<CallOp>() && of(inner).shows(Effect::Forks))
        found =
            depth < deepestCall ? repeatedWrite(calleeOf(inner.as<CallOp>()), depth + 1) : inner;
    });
  return repeatedWrites[op] = found;
}

} // namespace davit
