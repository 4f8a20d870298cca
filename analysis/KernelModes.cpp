#include "analysis/KernelModes.h"

#include "analysis/DeviceLibrary.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {
namespace {

using Edge = ConstructGraph::Edge;

/// For each kind of thing that code can do outside parallel regions, one op that does it.
struct Witnesses {
  Op parallel;
  Op unguardable;
  Op sideEffect;

  /// Returns whether anything was new.
  bool absorb(const Witnesses &other) {
    const Witnesses before = *this;
    parallel = parallel ? parallel : other.parallel;
    unguardable = unguardable ? unguardable : other.unguardable;
    sideEffect = sideEffect ? sideEffect : other.sideEffect;
    return *this != before;
  }
  bool operator==(const Witnesses &) const = default;
};

LibraryFunction classifyCallee(Op op) {
  const Symbol callee = op.as<CallOp>().callee().symbol();
  return callee ? classifyLibraryFunction(callee.str()) : LibraryFunction::Unknown;
}

/// Says which ops change anything but variables that each thread can keep for itself.
class EffectFinder {
public:
  /// The first such op in the own code of `node`. Calls of defined functions are left to the graph.
  Op findIn(Op node) {
    if (const auto target = node.as<TargetOp>())
      for (const auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
        if (map.definingOp().as<MapInfoOp>().byCopy())
          locals.insert(argument);
    locals.insert_range(PrivateClause(node).privateVarsArguments());
    return findInRegions(node);
  }

private:
  Op findInRegions(Op owner) {
    for (unsigned i = 0; i < owner.regionCount(); ++i)
      for (const Block block : owner.region(i).reachableBlocks())
        for (const Op op : block.ops())
          if (const Op found = findAt(op))
            return found;
    return {};
  }

  Op findAt(Op op) {
    if (op.has(Trait::Construct))
      return {};
    if (op.is<AllocaOp>() || (op.is<GepOp>() && locals.contains(op.as<GepOp>().base())))
      locals.insert(op.result());
    return hasEffect(op) ? op : findInRegions(op);
  }

  bool hasEffect(Op op) const {
    if (AtomicClause(op) || VolatileClause(op) || op.is<AtomicRmwOp>() || op.is<CmpXchgOp>())
      return true;
    if (const auto store = op.as<StoreOp>())
      return !locals.contains(store.address());
    if (const auto intrinsic = op.as<IntrinsicOp>())
      return intrinsic.intrinsic().str().starts_with("llvm.mem") &&
             !locals.contains(intrinsic.arguments()[0]);
    if (const auto call = op.as<CallOp>())
      return op.module().lookup(call.callee().symbol()).as<FuncOp>().body().empty() &&
             classifyCallee(op) != LibraryFunction::Pure;
    return op.is<HostOp>() && op.as<HostOp>().effects() == Effects::Any;
  }

  llvm::DenseSet<Value> locals;
};

/// A fence at team level says that plain loads there see other teams' stores. Threads that each did
/// such a load could get different values and part ways.
Op findFence(Op owner) {
  if (owner.is<FlushOp>() || owner.is<FenceOp>())
    return owner;
  for (unsigned i = 0; i < owner.regionCount(); ++i)
    for (const Block block : owner.region(i).blocks())
      for (const Op op : block.ops())
        if (const Op found = op.has(Trait::Construct) ? Op() : findFence(op))
          return found;
  return {};
}

/// Whether the body of the op's parent runs the op exactly once.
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

class ModeAnalysis {
public:
  explicit ModeAnalysis(const ConstructGraph &constructs);
  ModeChoice choose(Op target) const;

private:
  Witnesses ofOwnCode(Op node);
  const Witnesses &of(Op node) const { return witnesses[graph.indexOf(node)]; }
  Op leagueOf(Op target) const;
  Op findBeside(Op construct, Op inner) const;
  const Edge *findNested(Op construct, llvm::function_ref<bool(Op)> matches) const;

  const ConstructGraph &graph;
  /// By node: what it does, and all that it reaches without entering a parallel region.
  std::vector<Witnesses> witnesses;
  /// By node: the first side effect of its own code.
  std::vector<Op> ownEffects;
};

ModeAnalysis::ModeAnalysis(const ConstructGraph &constructs)
    : graph(constructs), ownEffects(graph.nodes().size()) {
  std::vector<llvm::SmallVector<size_t, 1>> users(graph.nodes().size());
  std::vector<size_t> changed;
  for (const auto [index, node] : llvm::enumerate(graph.nodes())) {
    witnesses.push_back(ofOwnCode(node));
    changed.push_back(index);
    for (const Edge &edge : graph.edges(node))
      if (edge.target && !node.is<ParallelOp>())
        users[graph.indexOf(edge.target)].push_back(index);
  }
  // A node comes back at most once for each witness, however its calls recurse.
  for (size_t i = 0; i < changed.size(); ++i)
    for (const size_t user : users[changed[i]])
      if (witnesses[user].absorb(witnesses[changed[i]]))
        changed.push_back(user);
}

Witnesses ModeAnalysis::ofOwnCode(Op node) {
  if (node.is<ParallelOp>())
    return {node, {}, node};
  const Op effect = ownEffects[graph.indexOf(node)] = EffectFinder().findIn(node);
  Witnesses own{{}, findFence(node), node.has(Trait::Construct) ? node : effect};
  for (const Edge &edge : graph.edges(node))
    if (edge.kind == Edge::Unknown && edge.site.is<CallOp>() &&
        classifyCallee(edge.site) == LibraryFunction::Unknown)
      own.absorb({{}, edge.site, {}});
  return own;
}

const Edge *ModeAnalysis::findNested(Op construct, llvm::function_ref<bool(Op)> matches) const {
  for (const Edge &edge : graph.edges(construct))
    if (edge.kind == Edge::Nests && matches(edge.site))
      return &edge;
  return nullptr;
}

/// The kernel's `teams`, or without one the kernel itself.
Op ModeAnalysis::leagueOf(Op target) const {
  const Edge *teams = findNested(target, [](Op op) { return op.is<TeamsOp>(); });
  return teams ? teams->site : target;
}

/// Something that the body of `construct` does besides running `inner`. Its clauses do not count.
Op ModeAnalysis::findBeside(Op construct, Op inner) const {
  if (const Op effect = ownEffects[graph.indexOf(construct)])
    return effect;
  for (const Edge &edge : graph.edges(construct))
    if (edge.target && edge.kind != Edge::Uses && edge.site != inner && of(edge.target).sideEffect)
      return edge.site;
  return {};
}

ModeChoice ModeAnalysis::choose(Op target) const {
  const Witnesses &all = of(target);
  if (all.unguardable.is<CallOp>())
    return {KernelMode::Generic,
            "team-level code cannot be guarded, since a parallel region may lie behind " +
                describe(all.unguardable),
            all.unguardable};
  if (!all.parallel)
    return {KernelMode::Generic, "it has no parallel region"};
  if (all.unguardable)
    return {KernelMode::Generic,
            "team-level code cannot be guarded, since its loads may see other teams' stores by " +
                describe(all.unguardable),
            all.unguardable};

  const Op league = leagueOf(target);
  const auto isForkingLoop = [&](Op op) {
    return (op.is<DistributeOp>() || op.is<LoopOp>()) && of(op).parallel;
  };
  if (const Edge *loop = league != target ? findNested(league, isForkingLoop) : nullptr)
    return {KernelMode::GenericSpmd,
            "its distributed loop has team-level code round " + describe(of(loop->site).parallel),
            of(loop->site).parallel};

  const Edge *parallel = findNested(league, [](Op op) { return op.is<ParallelOp>(); });
  if (!parallel || !runsOnce(*parallel, league)) {
    const Op region = parallel ? parallel->site : all.parallel;
    return {KernelMode::Generic,
            "outside a distributed loop, a branch, loop, call or construct leads to " +
                describe(region),
            region};
  }
  Op beside = findBeside(league, parallel->site);
  if (!beside && league != target)
    beside = findBeside(target, league);
  if (beside)
    return {KernelMode::Generic, "beside its parallel region it runs " + describe(beside), beside};
  if (findNested(parallel->site, [](Op op) { return op.is<DistributeOp>(); }))
    return {KernelMode::Spmd, "it is one loop, shared among all teams and their threads"};
  return {KernelMode::Spmd, "it does nothing outside its one parallel region"};
}

} // namespace

ModeChoices chooseKernelModes(const ConstructGraph &graph, bool forceGeneric) {
  const ModeAnalysis analysis(graph);
  ModeChoices choices;
  for (const Op node : graph.nodes())
    if (node.is<TargetOp>())
      choices.insert({node, forceGeneric
                                ? ModeChoice{KernelMode::Generic, "that mode was asked for"}
                                : analysis.choose(node)});
  return choices;
}

llvm::StringRef nameOf(KernelMode mode) {
  return mode == KernelMode::Spmd      ? "spmd"
         : mode == KernelMode::Generic ? "generic"
                                       : "generic-spmd";
}

} // namespace davit
