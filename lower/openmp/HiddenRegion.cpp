#include "lower/openmp/HiddenRegion.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/runtime/Helpers.h"
#include "lower/runtime/Routines.h"

namespace davit {
namespace {

/// The record that the teams get, and through which the program's own reaches them.
class Plan {
public:
  enum Field : uint8_t { Code, Record, Location, Threads, Limit };

  Plan(FunctionLowering &user, llvm::Value *record) : b(user.b), address(record) {}

  static llvm::StructType *type(llvm::IRBuilderBase &b) {
    llvm::Type *pointer = b.getPtrTy(), *i32 = b.getInt32Ty();
    return llvm::StructType::get(pointer, pointer, pointer, i32, i32);
  }
  llvm::Value *get(Field field) const {
    return b.CreateLoad(type(b)->getElementType(field), b.CreateStructGEP(type(b), address, field));
  }
  void set(Field field, llvm::Value *value) const {
    b.CreateStore(value, b.CreateStructGEP(type(b), address, field));
  }

private:
  llvm::IRBuilder<> &b;
  llvm::Value *address;
};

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
  // No routine tells this setting.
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
  const Plan plan(fn, &given[2]);
  const Caller caller{plan.get(Plan::Location), b.CreateLoad(b.getInt32Ty(), &given[0])};
  hideRegion(fn, caller, plan.get(Plan::Limit));
  callRuntime(fn, "omp_set_num_threads", {threadsForTeam(fn, plan.get(Plan::Threads))});
  b.CreateCall(teamType(b), plan.get(Plan::Code), {&given[0], &given[1], plan.get(Plan::Record)});
  renewLoneQueue(fn, caller);
  return nullptr;
}

/// A region that is only serialized would make libomp forget the team's number.
llvm::Value *emitEntry(FunctionLowering &fn, llvm::Argument *given) {
  fork(fn, "__kmpc_fork_call", Plan(fn, &given[2]).get(Plan::Location),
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
  llvm::Value *address = fn.slot(Plan::type(b), "plan");
  const Plan plan(fn, address);
  plan.set(Plan::Code, team);
  plan.set(Plan::Record, record);
  plan.set(Plan::Location, caller.location);
  plan.set(Plan::Threads, size.threads);
  plan.set(Plan::Limit, orElse(b, size.threads, callRuntime(fn, "omp_get_thread_limit")));
  // A push sets the task's thread limit and the thread's next league. Only the second outlasts an
  // inner task, so the teams start with one thread and may still grow to the limit.
  pushSize(fn, caller, {b.getInt32(1), b.getInt32(1), size.threads});
  emitUndeferred(fn, caller,
                 [&] { pushSize(fn, caller, {size.fewest, size.most, b.getInt32(1)}); });
  fork(fn, "__kmpc_fork_teams", caller.location,
       helper(fn.module, "enter_hidden_region", teamType(b), emitEntry), address);
}

} // namespace davit
