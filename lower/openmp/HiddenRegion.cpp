#include "lower/openmp/HiddenRegion.h"

#include "lower/openmp/Barrier.h"
#include "lower/openmp/Helpers.h"
#include "lower/openmp/TaskLaunch.h"

namespace davit {
namespace {

// All threads and tasks in a hidden region must know of it. They inherit the task's thread limit,
// which no routine can set. So that holds a mark, and in its low bits the true limit.
constexpr uint32_t mark = 0x5A000000, limitBits = 0x00FFFFFF;

llvm::Value *isMarked(llvm::IRBuilderBase &b, llvm::Value *limit) {
  return b.CreateICmpEQ(b.CreateAnd(limit, ~limitBits), b.getInt32(mark));
}

llvm::Value *askThreadLimit(FunctionLowering &fn) {
  return callRuntime(fn, "omp_get_thread_limit", fn.b.getInt32Ty());
}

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
  callRuntimeAt(fn, caller, "__kmpc_push_num_teams_51", nullptr,
                {size.fewest, size.most, size.threads});
}

void fork(FunctionLowering &fn, llvm::StringRef routine, llvm::Value *location, llvm::Value *code,
          llvm::Value *record) {
  llvm::IRBuilder<> &b = fn.b;
  auto *type =
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt32Ty(), b.getPtrTy()}, true);
  b.CreateCall(fn.module.output.getOrInsertFunction(routine, type),
               {location, b.getInt32(1), code, record});
}

/// How many threads libomp would give each team of an ordinary league. `asked` may be zero.
llvm::Value *threadsForTeam(FunctionLowering &fn, llvm::Value *asked) {
  llvm::IRBuilder<> &b = fn.b;
  const auto ask = [&](llvm::StringRef name) { return callRuntime(fn, name, b.getInt32Ty()); };
  const auto orElse = [&](llvm::Value *number, llvm::Value *otherwise) {
    return b.CreateSelect(b.CreateIsNull(number), otherwise, number);
  };
  const auto least = [&](llvm::Value *lhs, llvm::Value *rhs) {
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, lhs, rhs);
  };
  const auto text = [&](llvm::StringRef string) {
    return fn.module.createConstant(llvm::ConstantDataArray::getString(b.getContext(), string), "");
  };
  // No routine tells this setting.
  llvm::Value *setting = callRuntime(fn, "getenv", b.getPtrTy(), {text("KMP_TEAMS_THREAD_LIMIT")});
  llvm::Value *allowed = callRuntime(fn, "atoi", b.getInt32Ty(), {orElse(setting, text(""))});
  llvm::Value *cores = ask("omp_get_num_procs"), *teams = ask("omp_get_num_teams");
  llvm::Value *wanted = orElse(asked, b.CreateUDiv(cores, teams));
  llvm::Value *share = least(wanted, b.CreateUDiv(orElse(allowed, cores), teams));
  return orElse(least(share, ask("omp_get_max_threads")), b.getInt32(1));
}

llvm::Value *emitHiddenRegion(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  const Plan plan(fn, &given[2]);
  const Caller caller{plan.get(Plan::Location), b.CreateLoad(b.getInt32Ty(), &given[0])};
  llvm::Value *limit =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, plan.get(Plan::Limit), b.getInt32(limitBits));
  callRuntimeAt(fn, caller, "__kmpc_set_thread_limit", nullptr, {b.CreateOr(limit, mark)});
  callRuntime(fn, "omp_set_num_threads", nullptr, {threadsForTeam(fn, plan.get(Plan::Threads))});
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
  plan.set(Plan::Limit,
           b.CreateSelect(b.CreateIsNull(size.threads), askThreadLimit(fn), size.threads));
  // A push sets the task's thread limit and the thread's next league. Only the second outlasts an
  // inner task, so the teams start with one thread and may still grow to the limit.
  pushSize(fn, caller, {b.getInt32(1), b.getInt32(1), size.threads});
  emitUndeferred(fn, caller,
                 [&] { pushSize(fn, caller, {size.fewest, size.most, b.getInt32(1)}); });
  fork(fn, "__kmpc_fork_teams", caller.location,
       helper(fn.module, "enter_hidden_region", teamType(b), emitEntry), address);
}

llvm::Value *hiddenLevels(FunctionLowering &fn) {
  return fn.b.CreateZExt(isMarked(fn.b, askThreadLimit(fn)), fn.b.getInt32Ty());
}

llvm::Value *visibleThreadLimit(llvm::IRBuilderBase &b, llvm::Value *limit) {
  return b.CreateSelect(isMarked(b, limit), b.CreateAnd(limit, limitBits), limit);
}

} // namespace davit
