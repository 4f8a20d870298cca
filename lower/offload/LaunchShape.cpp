#include "lower/offload/LaunchShape.h"

#include "lower/core/Values.h"
#include "lower/device/Device.h"
#include "lower/openmp/LoopNest.h"

namespace davit {
namespace {

// An H100 holds 2,112 teams of 128 threads. With many times that number, the last teams leave it
// idle only briefly. With still more, each thread would have too little work to pay for its start.
constexpr uint64_t mostCheapTeams = 32768;
// A shorter loop gets teams of one warp, so that it reaches all of a GPU's multiprocessors.
constexpr uint64_t fewestForFullTeams = 32768;

/// The lower of two limits, where 0 is none.
llvm::Value *tighter(llvm::IRBuilderBase &b, llvm::Value *limit, llvm::Value *other) {
  llvm::Value *one = b.getInt64(1);
  // Subtracting 1 wraps 0 round to the largest unsigned number.
  return choose(b, b.CreateICmpULT(b.CreateSub(other, one), b.CreateSub(limit, one)), other, limit);
}

llvm::Value *atLeast(llvm::IRBuilderBase &b, llvm::Value *value, llvm::Value *least) {
  return choose(b, b.CreateICmpSLT(value, least), least, value);
}

llvm::Value *emitThreads(llvm::IRBuilderBase &b, TargetOp op, const LaunchBounds &bounds,
                         const LaunchFacts &facts) {
  llvm::Value *limit = b.getInt64(0), *wanted = facts.wantedThreads;
  for (const Value given : {op.threadLimit(), bounds.threadLimit})
    if (given)
      limit = tighter(b, limit, facts.valueOf(given));
  if (bounds.hasDefaultRegion && !bounds.numThreads.empty())
    wanted = atLeast(b, wanted, orElse(b, limit, b.getInt64(gpu::defaultThreads)));
  return tighter(b, limit, wanted);
}

/// Gives each team one chunk of the loop, as far as that is worth a team's start.
LaunchSize emitShapeOfLoop(llvm::IRBuilderBase &b, const LaunchBounds &bounds,
                           const LaunchFacts &facts, llvm::Value *threads) {
  const auto inChunks = [&](Value size) {
    return size ? divideRoundingUp(b, facts.trips, atLeast(b, facts.valueOf(size), b.getInt64(1)))
                : facts.trips;
  };
  llvm::Value *teams = inChunks(bounds.teamChunk ? bounds.teamChunk : bounds.threadChunk);
  if (bounds.threadsShareLoop && !bounds.teamChunk) {
    if (!facts.isEmulated && bounds.numThreads.empty() && !bounds.hasOtherThreads)
      threads = orElse(b, threads,
                       choose(b, b.CreateICmpULT(teams, b.getInt64(fewestForFullTeams)),
                              b.getInt64(gpu::warpSize), b.getInt64(0)));
    llvm::Value *each = orElse(b, threads, b.getInt64(gpu::defaultThreads));
    teams = divideRoundingUp(b, teams, tighter(b, each, b.getInt64(gpu::maxBlockSize)));
  }
  llvm::Value *most = b.getInt64(mostTeamsFor(bounds));
  return {tighter(b, orElse(b, teams, b.getInt64(1)), most), threads, facts.trips};
}

} // namespace

uint64_t mostTeamsFor(const LaunchBounds &bounds) {
  return bounds.teamsAreCheap ? mostCheapTeams : gpu::defaultTeams;
}

llvm::Value *emitWantedThreads(llvm::IRBuilderBase &b, const LaunchBounds &bounds,
                               BoundValue valueOf) {
  llvm::Value *most = b.getInt64(0);
  for (const Value count : bounds.numThreads)
    most = atLeast(b, most, valueOf(count));
  return most;
}

LaunchSize emitLaunchShape(llvm::IRBuilderBase &b, TargetOp op, const LaunchBounds &bounds,
                           const LaunchFacts &facts) {
  llvm::Value *none = b.getInt64(0), *one = b.getInt64(1);
  LaunchSize size{bounds.teams ? none : one, emitThreads(b, op, bounds, facts), none};
  if (bounds.numTeams)
    size[0] = facts.valueOf(bounds.numTeams);
  else if (bounds.loop)
    size = emitShapeOfLoop(b, bounds, facts, size[1]);
  if (bounds.condition) {
    llvm::Value *holds = b.CreateIsNotNull(facts.valueOf(bounds.condition));
    size = {choose(b, holds, size[0], one), size[1], choose(b, holds, size[2], none)};
  }
  return size;
}

} // namespace davit
