#include "analysis/KernelModes.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"

namespace davit {
namespace {

using Edge = ConstructGraph::Edge;

/// Whether the edge's site stands directly in `parent`, whose body runs it exactly once.
bool runsOnce(const Edge &edge, Op parent) {
  if (!edge.certain || edge.site.parent() != parent)
    return false;
  llvm::DenseSet<Block> upToSite;
  bool loopsBack = false;
  for (const Block block : parent.region(0).reachableBlocks()) {
    if (!upToSite.contains(edge.site.block()))
      upToSite.insert(block);
    if (upToSite.contains(edge.site.block()))
      block.back().forEachSuccessor([&](Block next) { loopsBack |= upToSite.contains(next); });
  }
  return !loopsBack;
}

std::string describe(Op op) {
  if (const auto call = op.as<CallOp>()) {
    const Symbol callee = call.callee().symbol();
    return callee ? ("the call of '" + callee.str() + "'").str() : "the call through a pointer";
  }
  return ("the '" + op.mnemonic() + "'").str();
}

const Edge *findNested(const ConstructGraph &graph, Op construct,
                       llvm::function_ref<bool(Op)> matches) {
  for (const Edge &edge : graph.edges(construct))
    if (edge.kind == Edge::Nests && matches(edge.site))
      return &edge;
  return nullptr;
}

/// An op with a side effect that the body of `construct` runs besides `inner`.
Op findBeside(const EffectAnalysis &effects, Op construct, Op inner) {
  for (const Block block : construct.region(0).reachableBlocks())
    for (const Op op : block.ops())
      if (const Op witness = op == inner ? Op() : effects.of(op).may(Effect::Writes))
        return op.is<LoopNestOp>() ? witness : op;
  return {};
}

ModeChoice chooseMode(const ConstructGraph &graph, const EffectAnalysis &effects, Op target) {
  const auto generic = [](const char *reason, Op obstacle) {
    return ModeChoice{KernelMode::Generic, reason + describe(obstacle), obstacle};
  };
  // What `host` ops hide is checked once they have emitted it (see lower/gpu/GpuModule.h).
  const EffectSummary &teamLevel = effects.inside(target);
  if (const Op call = teamLevel.shows(Effect::CallsUnknown))
    return generic("team-level code cannot be guarded, since a parallel region may lie behind ",
                   call);
  if (!teamLevel.shows(Effect::Forks))
    return {KernelMode::Generic, "it has no parallel region"};
  if (const Op fence = teamLevel.shows(Effect::Fences))
    return generic(
        "team-level code cannot be guarded, since its loads may see other teams' stores by ",
        fence);

  const Edge *teams = findNested(graph, target, isAnyOf<TeamsOp>);
  const Op league = teams ? teams->site : target;
  const auto isForkingLoop = [&](Op op) {
    return isAnyOf<DistributeOp, LoopOp>(op) && effects.inside(op).shows(Effect::Forks);
  };
  if (const Edge *loop = teams ? findNested(graph, league, isForkingLoop) : nullptr) {
    const Op region = effects.inside(loop->site).shows(Effect::Forks);
    return {KernelMode::GenericSpmd,
            "its distributed loop has team-level code round " + describe(region), region};
  }

  const Edge *parallel = findNested(graph, league, isAnyOf<ParallelOp>);
  if (!parallel || !runsOnce(*parallel, league))
    return generic("outside a distributed loop, a branch, loop, call or construct leads to ",
                   parallel ? parallel->site : teamLevel.shows(Effect::Forks));
  Op beside = findBeside(effects, league, parallel->site);
  if (!beside && teams)
    beside = findBeside(effects, target, league);
  if (beside)
    return generic("beside its parallel region it runs ", beside);
  if (findNested(graph, parallel->site, isAnyOf<DistributeOp>))
    return {KernelMode::Spmd, "it is one loop, shared among all teams and their threads"};
  return {KernelMode::Spmd, "it does nothing outside its one parallel region"};
}

} // namespace

ModeChoices chooseKernelModes(ModuleAnalysis &analysis, bool forceGeneric) {
  ModeChoices choices;
  for (const Op kernel : llvm::make_filter_range(analysis.constructs(), isAnyOf<TargetOp>))
    choices[kernel] = forceGeneric ? ModeChoice{KernelMode::Generic, "that mode was asked for"}
                                   : chooseMode(analysis.graph(), analysis.effects(), kernel);
  return choices;
}

llvm::StringRef nameOf(KernelMode mode) {
  return mode == KernelMode::Spmd      ? "spmd"
         : mode == KernelMode::Generic ? "generic"
                                       : "generic-spmd";
}

} // namespace davit
