#include "lower/cli/KernelReport.h"

#include "analysis/ConstructGraph.h"
#include "analysis/Constructs.h"
#include "analysis/Solver.h"
#include "analysis/SpreadLoops.h"
#include "lower/device/Device.h"
#include "lower/offload/LaunchShape.h"
#include "lower/openmp/LoopNest.h"

namespace davit::cli {
namespace {

/// The value of a constant, also of one that a target region is given.
std::optional<int64_t> constantOf(Value value) {
  const auto target = value.block().region().owner().as<TargetOp>();
  for (const auto [given, argument] : llvm::zip(target.values(), target.valuesArguments()))
    if (argument == value)
      return given.integer();
  return value.integer();
}

std::optional<uint64_t> constantTrips(llvm::IRBuilderBase &b, LoopNestOp nest) {
  if (!nest || TileClause(nest))
    return std::nullopt;
  uint64_t trips = 1;
  const size_t collapsed = CollapseClause(nest) ? nest.collapse() : nest.steps().size();
  for (size_t i = 0; i < collapsed; ++i) {
    llvm::SmallVector<llvm::Value *, 3> numbers;
    for (const Value value : {nest.lowerBounds()[i], nest.upperBounds()[i], nest.steps()[i]})
      if (const std::optional<int64_t> known = constantOf(value))
        numbers.push_back(b.getInt(llvm::APInt(64, *known, true).sextOrTrunc(value.type().bits())));
    const auto *count = numbers.size() < 3 ? nullptr
                                           : llvm::dyn_cast<llvm::ConstantInt>(countTrips(
                                                 b, nest, numbers[0], numbers[1], numbers[2]));
    if (!count)
      return std::nullopt;
    trips *= count->getZExtValue();
  }
  return trips;
}

std::string counted(uint64_t count, llvm::StringRef noun) {
  return (llvm::Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

} // namespace

KernelReports::KernelReports(ModuleAnalysis &analysed) : analysis(analysed), teamLevel(analysed) {
  const ConstructGraph &graph = analysis.graph();
  for (const Op node : graph.ops()) {
    const Value count = node.as<ParallelOp>().numThreads();
    const int64_t threads = count ? count.integer().value_or(gpu::maxBlockSize) : 0;
    regions.push_back({uint64_t(std::clamp<int64_t>(threads, 0, gpu::maxBlockSize)),
                       isWorksharing(node) && node.has(Trait::LoopWrapper) ? node : Op()});
  }
  const auto isAtTeamLevel = [](const ConstructGraph::Edge &edge) {
    return !enclosingNode(edge.site).is<ParallelOp>();
  };
  propagate(graph.view(isAtTeamLevel), [&](uint32_t into, uint32_t from) {
    regions[into].mostThreads = std::max(regions[into].mostThreads, regions[from].mostThreads);
    if (!regions[into].loneLoop)
      regions[into].loneLoop = regions[from].loneLoop;
  });
}

KernelReports::Regions KernelReports::regionsOf(Op node) const {
  return regions[analysis.graph().nodeOf(node)];
}

// The host's rule is folded over constants. Where a value is not one, it gets the largest.
LaunchReport KernelReports::launchOf(TargetOp target) {
  const LaunchBounds bounds = findLaunchBounds(analysis, target);
  llvm::LLVMContext context;
  llvm::IRBuilder<> b(context);
  const auto valueOf = [&](Value value) -> llvm::Value * {
    const bool isChunk = value == bounds.teamChunk || value == bounds.threadChunk;
    return b.getInt64(constantOf(value).value_or(isChunk ? 1 : gpu::maxBlockSize));
  };
  const std::optional<uint64_t> trips = constantTrips(b, bounds.loop);
  const LaunchSize size = emitLaunchShape(b, target, bounds,
                                          {valueOf, emitWantedThreads(b, bounds, valueOf),
                                           b.getInt64(trips.value_or(INT64_MAX)), false});
  const auto sizeOr = [&](size_t index, uint64_t otherwise) {
    const uint64_t asked = llvm::cast<llvm::ConstantInt>(size[index])->getZExtValue();
    return asked ? asked : otherwise;
  };
  const bool mayFork = bool(teamLevel.inside(target).shows(foreignCode | Effect::Forks));
  const uint64_t preferred = std::max<uint64_t>(regionsOf(target).mostThreads, gpu::defaultThreads);
  const uint64_t teams = sizeOr(0, gpu::defaultTeams);
  const uint64_t threads =
      mayFork ? std::min<uint64_t>(sizeOr(1, preferred), gpu::maxBlockSize) : 1;

  const auto varies = [](Value value) { return value && !constantOf(value); };
  const bool limitVaries = varies(target.threadLimit()) || varies(bounds.threadLimit);
  const bool clausesVary = mayFork && (limitVaries || llvm::any_of(bounds.numThreads, varies));
  const bool followsLoop = bounds.loop && !bounds.numTeams &&
                           (!trips || varies(bounds.teamChunk) || varies(bounds.threadChunk) ||
                            (clausesVary && bounds.threadsShareLoop));
  const bool threadsFollowLoop = followsLoop && bounds.threadsShareLoop && !sizeOr(1, 0) &&
                                 !bounds.teamChunk && !bounds.hasOtherThreads;
  LaunchReport report;
  if (varies(bounds.numTeams))
    report.description =
        std::string("as many teams as 'num_teams' says") + (clausesVary ? "" : ",");
  else if (followsLoop || varies(bounds.condition))
    report.description = "up to " + counted(followsLoop ? mostTeamsFor(bounds) : teams, "team");
  else
    report.description = counted(report.teams.emplace(teams), "team");
  if (clausesVary)
    report.description += limitVaries ? ", of as many threads as 'thread_limit' allows"
                                      : ", of as many threads as 'num_threads' says";
  else if (threadsFollowLoop)
    report.description += " of up to " + counted(threads, "thread");
  else
    report.description += " of " + counted(report.threads.emplace(threads), "thread");
  if (followsLoop)
    report.description += ", by the length of its loop";
  else if (report.threads == gpu::maxBlockSize && bounds.hasOtherThreads && !sizeOr(1, 0))
    report.description += ", the most that a 'num_threads' in it may ask for";
  return report;
}

llvm::SmallVector<Warning> KernelReports::warningsOf(TargetOp target) {
  const std::string alone = teamsIn(target) ? "runs on one thread of each team, because "
                                            : "runs on one thread, because ";
  llvm::SmallVector<Warning> warnings;
  const auto warn = [&](Op loop, llvm::StringRef cause) {
    warnings.push_back({loop, alone + cause.str()});
  };
  constexpr llvm::StringLiteral noRegion = "it is in no parallel region";
  const llvm::SmallVector<SerialLoop> serial = teamLevel.serialLoops(target);
  for (const SerialLoop &loop : serial) {
    const Spread plan = planSpread(analysis, loop.place);
    warn(loop.place, plan.isConcurrent               ? plan.hindrance
                     : loop.place.is<DistributeOp>() ? "it has no 'parallel' or 'simd'"
                                                     : noRegion);
  }
  if (const Op orphan = regionsOf(target).loneLoop; orphan && serial.empty())
    warn(orphan, noRegion);

  target.walk([&](Op op) {
    const Op region = findOutward(op, isAnyOf<ParallelOp>);
    const bool isShared = op.is<WsloopOp>() || (op.is<LoopOp>() && op.parent() == region);
    if (!isShared || !region || !findOutward(region, isAnyOf<TargetOp>))
      return;
    const Value count = region.as<ParallelOp>().numThreads();
    const Value chunk = DistScheduleClause(op.parent()).distChunk();
    if (findOutward(region.parent(), isAnyOf<ParallelOp, TargetOp>).is<ParallelOp>())
      warnings.push_back({op, "runs on one thread, because its parallel region is nested"});
    else if (count && constantOf(count) == 1)
      warn(op, "of 'num_threads(1)'");
    else if (chunk && constantOf(chunk) == 1)
      warn(op, "its 'dist_schedule' has chunks of one iteration");
  });
  return warnings;
}

} // namespace davit::cli
