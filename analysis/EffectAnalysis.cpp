#include "analysis/EffectAnalysis.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/KnownFunctions.h"
#include "analysis/Solver.h"
#include "ir/Queries.h"

namespace davit {
namespace {

using Edge = ConstructGraph::Edge;

/// A longer chain of `gep` ops is taken to lead anywhere, which keeps the scan linear.
constexpr unsigned longestAddressChain = 64;

EffectSet hostEffects(HostOp op) {
  // Whatever it declares, a callback may ask the runtime for its thread's number.
  const EffectSet queries = Effect::CallsRuntime;
  return op.effects() == Effects::None   ? queries
         : op.effects() == Effects::Read ? queries | Effect::Reads
                                         : Effect::RunsHostCode;
}

/// Whether the effects inside the edge's target are also those of its source.
bool passesEffects(const Edge &edge) {
  return edge.kind == Edge::Nests ? !edge.target.is<ParallelOp>() : isFinalDefinition(edge.target);
}

} // namespace

Op EffectSummary::shows(EffectSet wanted) const {
  for (const auto &[effects, witness] : witnesses)
    if (effects.hasAny(wanted))
      return witness;
  return {};
}

void EffectSummary::add(EffectSet effects, Op witness) {
  if (const EffectSet fresh = effects.without(found); !fresh.empty())
    witnesses.emplace_back(fresh, witness);
  found |= effects;
}

void EffectSummary::add(const EffectSummary &other) {
  if (!other.found.without(found).empty())
    for (const auto &[effects, witness] : other.witnesses)
      add(effects, witness);
}

EffectSet directiveEffects(Op op) {
  EffectSet effects = memoryEffects | Effect::RunsConstruct;
  const bool isOfOneThread =
      isAnyOf<SimdOp, SectionOp, ScanOp>(op) || op.as<LoopOp>().bind() == Binding::Thread;
  effects.addIf(!isOfOneThread, Effect::Synchronizes);
  effects.addIf(op.is<FlushOp>(), Effect::Fences);
  effects.addIf(isWorksharing(op) || isAnyOf<BarrierOp, TaskgroupOp>(op), Effect::NeedsTeam);
  effects.addIf(isTask(op) || (!isWorksharing(op) && NowaitClause(op)), Effect::MakesTasks);
  effects.addIf(op.is<ParallelOp>(), Effect::Forks);
  effects.addIf(isAnyOf<TargetOp, TeamsOp>(op), Effect::Offloads);
  effects.addIf(op.as<CancelOp>().kind() == CancelKind::Parallel, Effect::CancelsTeam);
  effects.addIf(bool(InReductionClause(op)), Effect::JoinsReduction);
  return effects;
}

EffectAnalysis::EffectAnalysis(const ConstructGraph &constructs)
    : graph(constructs), summaries(graph.ops().size()) {
  for (const auto [node, summary] : llvm::zip_equal(graph.ops(), summaries))
    if (node.is<FuncOp>() && !hasBody(node))
      summary.add(libraryEffects(node.symbol().str()), node);
  for (const auto [node, summary] : llvm::zip_equal(graph.ops(), summaries)) {
    privateCopies.insert_range(PrivateClause(node).privateVarsArguments());
    const auto target = node.as<TargetOp>();
    for (const auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
      if (mapOf(map).byCopy())
        privateCopies.insert(argument);
    addRegions(summary, node, node, /*deep=*/false);
    for (const Edge &edge : graph.edges(node))
      if (edge.kind == Edge::Uses)
        addCall(summary, edge.site, edge.target, /*deep=*/false);
  }
  const auto solve = [&] {
    propagate(graph.view(passesEffects),
              [&](uint32_t into, uint32_t from) { summaries[into].add(summaries[from]); });
  };
  solve();
  if (addDerivedEffects())
    solve();
}

const EffectSummary &EffectAnalysis::inside(Op node) const { return summaries[graph.nodeOf(node)]; }

EffectSummary EffectAnalysis::of(Op op) const {
  assert(!op.has(Trait::TopLevel) && "a top-level op does not run; ask for what is inside it");
  EffectSummary summary;
  addOp(summary, op, enclosingNode(op), /*deep=*/true);
  return summary;
}

// With `deep`, the next three functions add the effects of callees and nested constructs too.
// Without it they leave those to the solver.
void EffectAnalysis::addRegions(EffectSummary &summary, Op owner, Op node, bool deep) const {
  for (unsigned i = 0; i < owner.regionCount(); ++i)
    for (const Block block : owner.region(i).reachableBlocks())
      for (const Op op : block.ops())
        if (!op.has(Trait::Pure))
          addOp(summary, op, node, deep);
}

void EffectAnalysis::addOp(EffectSummary &summary, Op op, Op node, bool deep) const {
  if (op.has(Trait::Construct)) {
    summary.add(directiveEffects(op), op);
    if (deep && !op.is<ParallelOp>())
      summary.add(inside(op));
  } else if (const auto call = op.as<CallOp>()) {
    addCall(summary, op, calleeOf(call), deep);
  } else {
    summary.add(scalarEffects(op, node, summary.effects()), op);
    addRegions(summary, op, node, deep);
  }
}

void EffectAnalysis::addCall(EffectSummary &summary, Op site, Op callee, bool deep) const {
  if (!isFinalDefinition(callee))
    summary.add(callee && !hasBody(callee) ? inside(callee).effects() : Effect::CallsUnknown, site);
  else if (deep)
    summary.add(inside(callee));
}

/// The effects of an op in the own code of `node` that is neither a call nor a construct. Those in
/// `known` may be left out.
EffectSet EffectAnalysis::scalarEffects(Op op, Op node, EffectSet known) const {
  const auto access = [&](Effect effect, Value address) {
    return known.hasAny(effect) || isOwnVariable(address, node) ? EffectSet() : effect;
  };
  switch (op.code()) {
  case OpCode::Load:
  case OpCode::Store:
    if (AtomicClause(op) || VolatileClause(op))
      return AtomicClause(op) ? atomicEffects : memoryEffects;
    return op.is<LoadOp>() ? access(Effect::Reads, op.as<LoadOp>().address())
                           : access(Effect::Writes, op.as<StoreOp>().address());
  case OpCode::Intrinsic:
    if (const Value destination = bulkDestination(op))
      return access(Effect::Writes, destination) | Effect::Reads;
    return intrinsicEffects(op.as<IntrinsicOp>().intrinsic().str());
  case OpCode::AtomicRmw:
  case OpCode::CmpXchg:
    return atomicEffects;
  case OpCode::Fence:
    return atomicEffects | Effect::Fences;
  case OpCode::Host:
    return hostEffects(op.as<HostOp>());
  default:
    return op.has(Trait::Mpi) ? atomicEffects : EffectSet();
  }
}

/// Whether the address lies in a variable of which each run of `node` has its own: a stack slot, a
/// private copy, or a kernel's copy of a scalar.
bool EffectAnalysis::isOwnVariable(Value address, Op node) const {
  for (unsigned i = 0; i < longestAddressChain && address.definingOp().is<GepOp>(); ++i)
    address = address.definingOp().as<GepOp>().base();
  if (const Op slot = address.definingOp())
    return slot.is<AllocaOp>() && enclosingNode(slot) == node;
  return privateCopies.contains(address) && address.block().region().owner() == node;
}

/// Adds `JoinsFromTask`, `ForksWithTasks` and `ShrinksTeam`, and returns whether any node has one.
bool EffectAnalysis::addDerivedEffects() {
  bool any = false;
  for (const auto [node, summary] : llvm::zip_equal(graph.ops(), summaries)) {
    for (const Edge &edge : graph.edges(node)) {
      const Op op = edge.target;
      const auto add = [&](bool holds, Effect effect) {
        if (holds)
          summary.add(effect, op);
        any |= holds;
      };
      add(isTask(op) && inside(op).shows(Effect::JoinsReduction), Effect::JoinsFromTask);
      add(op.is<ParallelOp>() && inside(op).shows(foreignCode | Effect::MakesTasks),
          Effect::ForksWithTasks);
      add(mayHaveFewerThreads(op) && mayShrinkTeam(op), Effect::ShrinksTeam);
    }
  }
  return any;
}

/// Whether a larger parallel region may have run before this one. Only a league's first is safe.
bool EffectAnalysis::mayShrinkTeam(Op parallel) const {
  if (!parallel.parent().is<TeamsOp>() || parallel.block() != parallel.block().region().entry())
    return true;
  for (Op earlier = parallel.previous(); earlier; earlier = earlier.previous())
    if (of(earlier).may(Effect::Forks))
      return true;
  return false;
}

} // namespace davit
