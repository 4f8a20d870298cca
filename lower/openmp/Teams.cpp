// Lowers `omp.teams` for libomp.

#include "analysis/Constructs.h"
#include "lower/openmp/Barrier.h"
#include "lower/openmp/HiddenRegion.h"
#include "lower/openmp/Surroundings.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/runtime/Assurances.h"
#include "lower/runtime/Helpers.h"
#include "lower/scalar/Aliasing.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

LeagueSize takeLeagueSize(FunctionLowering &fn, TeamsOp op) {
  const auto teams = fn.take<NumTeamsClause>(op);
  const auto limit = fn.take<ThreadLimitClause>(op);
  const Value outerLimit = op.parent().as<TargetOp>().threadLimit();
  const auto given = [&](Value operand, llvm::Value *otherwise) {
    return operand ? fn.integer(operand, fn.b.getInt32Ty()) : otherwise;
  };
  llvm::Value *most = given(teams.numTeams(), fn.b.getInt32(0));
  llvm::Value *fewest = given(teams.numTeamsLower(), most);
  if (const auto condition = fn.take<IfClause>(op)) {
    most = fn.b.CreateSelect(fn.value(condition.ifExpr()), most, fn.b.getInt32(1));
    fewest = fn.b.CreateSelect(fn.value(condition.ifExpr()), fewest, fn.b.getInt32(1));
  }
  llvm::Value *threads = given(limit.threadLimit(), given(outerLimit, fn.b.getInt32(0)));
  if (limit && outerLimit)
    threads =
        fn.b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, threads, given(outerLimit, nullptr));
  return {fewest, most, threads};
}

/// A league of one team runs in place, since libomp would limit its threads to `OMP_NUM_THREADS`
/// and to the cores. Nested regions rule that out: only a real league limits their total threads.
llvm::Value *emitLeague(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  const Caller caller{&given[0], &given[1]};
  const LeagueSize size{&given[2], &given[3], &given[4]};
  llvm::Value *binds = &given[5], *hasSmallerRegion = &given[6];
  llvm::Value *team = &given[7], *record = &given[8];
  const auto isOne = [&](llvm::Value *teams) {
    return b.CreateICmpULE(orElse(b, teams, callRuntime(fn, "omp_get_max_teams")), b.getInt32(1));
  };
  llvm::Value *limit = orElse(b, size.threads, callRuntime(fn, "omp_get_teams_thread_limit"));
  const auto runInPlace = [&] {
    emitInOwnTask(fn, caller, [&] {
      callRuntimeAt(fn, caller, "__kmpc_set_thread_limit", {limit});
      b.CreateCall(teamType(b), team, {nullPointer(b), nullPointer(b), record});
    });
  };
  // If another compiler's code could see a hidden region, each team gets one thread instead.
  const auto fork = [&] {
    llvm::Value *needsTrueCount =
        b.CreateOr(binds, b.CreateAnd(hasSmallerRegion, isOne(size.fewest)));
    llvm::Value *threads = b.CreateSelect(needsTrueCount, b.getInt32(1), size.threads);
    const LeagueSize hidden{size.fewest, size.most, limit}, plain{size.fewest, size.most, threads};
    fn.emitIf(
        b.CreateAnd(needsTrueCount, isAssured(fn, assurance::ownLevels)),
        [&] { forkLeagueOfHiddenRegions(fn, caller, hidden, team, record); },
        [&] { forkLeague(fn, caller, plain, team, record); });
  };
  llvm::Value *isOneTeam = isOne(size.most);
  llvm::Value *isFlat =
      b.CreateICmpSLE(callRuntime(fn, "omp_get_max_active_levels"), b.getInt32(1));
  llvm::Value *mayDropQueue = b.CreateAnd(binds, hasLoneQueue(fn, caller));
  fn.emitIf(b.CreateAnd({isOneTeam, isFlat, b.CreateNot(mayDropQueue)}), runInPlace, fork);
  return nullptr;
}

/// Whether the league's code may share work, wait or make tasks outside its parallel regions, where
/// libomp miscounts a team of several threads. Tasks in any region count too if one region is
/// smaller than an earlier one, because the threads left out keep working on the team's queue.
bool bindsAtTeamLevel(const EffectAnalysis &effects, TeamsOp teams) {
  const EffectSummary &inside = effects.inside(teams);
  return inside.shows(foreignCode | EffectSet{Effect::NeedsTeam, Effect::MakesTasks}) ||
         (inside.shows(Effect::ForksWithTasks) && inside.shows(Effect::ShrinksTeam));
}

/// In a league of one team, even the first region counts as smaller than an earlier one: libomp
/// gives that team the threads and the queue of the last region before the league.
bool hasTasksInSmallerRegion(const EffectAnalysis &effects, TeamsOp teams) {
  return effects.inside(teams).shows(Effect::ForksWithTasks) &&
         llvm::any_of(teams.body().entry().ops(), mayHaveFewerThreads);
}

void copyScalars(FunctionLowering &outer, FunctionLowering &team, const Closure &closure) {
  for (const Value variable : around(outer).copiedForEachTeam) {
    if (!closure.captures(variable))
      continue;
    llvm::Type *type = llvm::cast<llvm::AllocaInst>(outer.value(variable))->getAllocatedType();
    llvm::Value *value = team.b.CreateLoad(type, team.value(variable));
    llvm::Value *copy = slotForCopy(team, type, variable, variable.name().str());
    team.b.CreateStore(value, copy);
    team.bind(variable, copy);
  }
}

} // namespace

void lowerOp(FunctionLowering &fn, TeamsOp op) {
  Closure closure(fn);
  closure.captureBody(op);
  closure.captureDataSharing(op);
  llvm::Value *record = fn.slot(closure.recordType(), "captures");
  closure.store(record);

  FunctionLowering inner(fn, "teams", teamType(fn.b), op);
  closure.load(inner, inner.function->getArg(2));
  copyScalars(fn, inner, closure);
  DataSharing sharing(inner, op, Level::League);
  sharing.enter();
  inner.lowerRegion(op.body());
  sharing.leave();
  inner.finish();
  keepObjectsApart(inner);

  const Caller caller = callerAt(fn, op);
  const LeagueSize size = takeLeagueSize(fn, op);
  const EffectAnalysis &effects = fn.module.analysis.effects();
  callHelper(fn, "run_league", nullptr,
             {caller.location, caller.thread, size.fewest, size.most, size.threads,
              fn.b.getInt1(bindsAtTeamLevel(effects, op)),
              fn.b.getInt1(hasTasksInSmallerRegion(effects, op)), inner.function, record},
             emitLeague);
}

} // namespace davit
