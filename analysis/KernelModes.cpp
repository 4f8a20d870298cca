#include "analysis/KernelModes.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/TeamLevel.h"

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

ModeChoice chooseMode(ModuleAnalysis &analysis, TeamLevel &teamLevel, Op target) {
  const ConstructGraph &graph = analysis.graph();
  const EffectAnalysis &effects = analysis.effects();
  const auto choose = [](KernelMode mode, const char *reason, Op obstacle) {
    return ModeChoice{mode, reason + describe(obstacle), obstacle};
  };
  // What `host` ops hide is checked once they have emitted it (see lower/gpu/GpuModule.h).
  const EffectSummary found = teamLevel.inside(target);
  if (const Op call = found.shows(Effect::CallsUnknown))
    return choose(KernelMode::Generic,
                  "team-level code cannot be guarded, since a parallel region may lie behind ",
                  call);
  if (!found.shows(Effect::Forks))
    return {KernelMode::Generic, "it has no parallel region"};
  if (const Op fence = found.shows(Effect::Fences))
    return choose(
        KernelMode::Generic,
        "team-level code cannot be guarded, since its loads may see other teams' stores by ",
        fence);

  const Edge *teams = findNested(graph, target, isAnyOf<TeamsOp>);
  const Op league = teams ? teams->site : target;
  const auto isForkingLoop = [&](Op op) {
    return isAnyOf<DistributeOp, LoopOp>(op) && effects.inside(op).shows(Effect::Forks);
  };
  if (const Edge *loop = teams ? findNested(graph, league, isForkingLoop) : nullptr)
    return choose(KernelMode::GenericSpmd, "its distributed loop has team-level code round ",
                  effects.inside(loop->site).shows(Effect::Forks));

  // Guards cost no more than waking workers, unless a loop without a region repeats them.
  const auto guarded = [&](const char *reason, Op obstacle) {
    const Op write = teamLevel.repeatedWrite(target);
    return write
               ? choose(KernelMode::Generic,
                        "a serial loop of its team-level code would need a guard for each run of ",
                        write)
               : choose(KernelMode::GenericSpmd, reason, obstacle);
  };
  const Edge *region = findNested(graph, league, [&](Op op) { return teamLevel.isRegion(op); });
  if (!region || !runsOnce(*region, league))
    return guarded("a branch, loop, call or construct leads to ",
                   region ? region->site : found.shows(Effect::Forks));
  Op beside = findBeside(effects, league, region->site);
  if (!beside && teams)
    beside = findBeside(effects, target, league);
  if (beside)
    return guarded("beside its parallel region it runs ", beside);
  if (!region->site.is<ParallelOp>() || findNested(graph, region->site, isAnyOf<DistributeOp>))
    return {KernelMode::Spmd, "it is one loop, shared among all teams and their threads"};
  return {KernelMode::Spmd, "it does nothing outside its one parallel region"};
}

} // namespace

ModeChoices chooseKernelModes(ModuleAnalysis &analysis, bool forceGeneric) {
  ModeChoices choices;
  TeamLevel teamLevel(analysis);
  for (const Op kernel : llvm::make_filter_range(analysis.constructs(), isAnyOf<TargetOp>))
    choices[kernel] = forceGeneric ? ModeChoice{KernelMode::Generic, "that mode was asked for"}
                                   : chooseMode(analysis, teamLevel, kernel);
  return choices;
}

llvm::StringRef nameOf(KernelMode mode) {
  return mode == KernelMode::Spmd      ? "spmd"
         : mode == KernelMode::Generic ? "generic"
                                       : "generic-spmd";
}

} // namespace davit
