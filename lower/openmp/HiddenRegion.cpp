#include "lower/openmp/HiddenRegion.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/runtime/Helpers.h"
#include "lower/runtime/Routines.h"

namespace davit {
namespace {

/// The *plan* is the record that each team gets. `Code` and `Record` are the program's own.
enum PlanField : uint8_t { Code, Record, Location, Threads, Limit };

llvm::StructType *planType(llvm::IRBuilderBase &b) {
  llvm::Type *pointer = b.getPtrTy(), *i32 = b.getInt32Ty();
  return llvm::StructType::get(pointer, pointer, pointer, i32, i32);
}

void pushSize(FunctionLowering &fn, Caller caller, LeagueSize size) {
  callRuntimeAt(fn, caller, "__kmpc_push_num_teams_51", {size.fewest, size.most, size.threads});
}

void fork(FunctionLowering &fn, RuntimeFunction how, llvm::Value *location, llvm::Value *code,
          llvm::Value *record) {
  callRuntime(fn, how, {location, /*arguments*/ fn.b.getInt32(1), code, record});
}

/// How many threads libomp would give each team of an ordinary league. `asked` may be zero.
llvm::Value *threadsForTeam(FunctionLowering &fn, llvm::Value *asked) {
  llvm::IRBuilder<> &b = fn.b;
  // libomp has no routine that returns this setting.
  llvm::Value *setting =
      callRuntime(fn, "getenv", fn.module.createString("KMP_TEAMS_THREAD_LIMIT"));
  llvm::Value *allowed = callRuntime(fn, "atoi", orElse(b, setting, fn.module.createString("")));
  llvm::Value *cores = callRuntime(fn, "omp_get_num_procs");
  llvm::Value *teams = callRuntime(fn, "omp_get_num_teams");
  llvm::Value *wanted = orElse(b, asked, b.CreateUDiv(cores, teams));
  llvm::Value *share = smaller(b, wanted, b.CreateUDiv(orElse(b, allowed, cores), teams));
  return orElse(b, smaller(b, share, callRuntime(fn, "omp_get_max_threads")), b.getInt32(1));
}

llvm::Value *emitHiddenRegion(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  const RecordRef plan{b, planType(b), &given[2]};
  const Caller caller{plan.load(Location), b.CreateLoad(b.getInt32Ty(), &given[0])};
  hideRegion(fn, caller, plan.load(Limit));
  callRuntime(fn, "omp_set_num_threads", {threadsForTeam(fn, plan.load(Threads))});
  b.CreateCall(teamType(b), plan.load(Code), {&given[0], &given[1], plan.load(Record)});
  renewLoneQueue(fn, caller);
  return nullptr;
}

/// Forks the hidden region for real, since libomp forgets the team's number in a serialized one.
llvm::Value *emitEntry(FunctionLowering &fn, llvm::Argument *given) {
  fork(fn, "__kmpc_fork_call", RecordRef{fn.b, planType(fn.b), &given[2]}.load(Location),
       helper(fn.module, "hidden_region", teamType(fn.b), emitHiddenRegion), &given[2]);
  return nullptr;
}

} // namespace

llvm::FunctionType *teamType(llvm::IRBuilderBase &b) {
  return llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy(), b.getPtrTy()}, false);
}

void forkLeague(FunctionLowering &fn, Caller caller, LeagueSize size, llvm::Value *team,
                llvm::Value *record) {
  pushSize(fn, caller, size);
  fork(fn, "__kmpc_fork_teams", caller.location, team, record);
}

void forkLeagueOfHiddenRegions(FunctionLowering &fn, Caller caller, LeagueSize size,
                               llvm::Value *team, llvm::Value *record) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *limit = orElse(b, size.threads, callRuntime(fn, "omp_get_thread_limit"));
  llvm::Value *plan =
      fn.recordSlot(planType(b), "plan").fill({team, record, caller.location, size.threads, limit});
  // A push sets both the task's thread limit and the size of the next league. The second push is in
  // an inner task, so only its size lasts: the teams start with one thread, but keep the limit.
  pushSize(fn, caller, {b.getInt32(1), b.getInt32(1), size.threads});
  emitUndeferred(fn, caller,
                 [&] { pushSize(fn, caller, {size.fewest, size.most, b.getInt32(1)}); });
  fork(fn, "__kmpc_fork_teams", caller.location,
       helper(fn.module, "enter_hidden_region", teamType(b), emitEntry), plan);
}

} // namespace davit
