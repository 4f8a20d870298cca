#include "lower/gpu/Stateless.h"

#include "analysis/KnownFunctions.h"
#include "lower/gpu/Barriers.h"
#include "lower/gpu/CallTargets.h"
#include "lower/gpu/Forks.h"

namespace davit::gpu {
namespace {

using llvm::CallBase;
using llvm::CallInst;
using llvm::Function;
using llvm::StringRef;
using llvm::Value;

constexpr llvm::StringLiteral statelessRoutines[] = {
    "omp_get_team_num",    "omp_get_num_teams",        "omp_is_initial_device",
    "omp_get_device_num",  "__kmpc_global_thread_num", "__davit_shuffle_down",
    "__davit_enter_guard", "__davit_team_barrier"};

/// The part of the runtime that provides memory has a state of its own.
bool onlyUsesMemory(const CallBase &call) {
  const StringRef name = libraryCallee(call);
  return name == "malloc" || name == "free" || name.starts_with("__davit_push_team") ||
         name == "__davit_pop_team_stack";
}

bool isFreeOfState(const CallBase &call) { return isStatelessCall(call) || onlyUsesMemory(call); }

/// The uses of the state that a kernel, and the body of one of its regions, can answer themselves.
enum class Query : uint8_t { None, ThreadNumber, ThreadCount, Barrier };

Query queryOf(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return Query::None;
  if (callee->getName() == "__kmpc_barrier")
    return Query::Barrier;
  if (!call.getType()->isIntegerTy(32))
    return Query::None;
  return llvm::StringSwitch<Query>(callee->getName().rtrim('_'))
      .Case("omp_get_thread_num", Query::ThreadNumber)
      .Case("omp_get_num_threads", Query::ThreadCount)
      .Default(Query::None);
}

/// Answers the queries for a region of `count` threads; null stands for team-level code. Returns
/// whether there was a barrier.
bool answerQueries(Function &function, Value *count) {
  bool hasBarrier = false;
  for (CallInst *call : findAll<CallInst>(function)) {
    const Query query = queryOf(*call);
    if (query == Query::None)
      continue;
    llvm::IRBuilder<> ir(call);
    hasBarrier |= query == Query::Barrier;
    if (query == Query::ThreadCount)
      call->replaceAllUsesWith(count ? count : ir.getInt32(1));
    else if (query == Query::ThreadNumber && count)
      call->replaceAllUsesWith(callRuntime(ir, "__davit_thread"));
    else if (query == Query::ThreadNumber)
      call->replaceAllUsesWith(ir.getInt32(0));
    else if (count)
      callRuntime(ir, "__davit_region_barrier", {call->getArgOperand(0), count});
    call->eraseFromParent();
  }
  return hasBarrier;
}

/// Moves the code of a region's body into a function that also takes the number of threads.
Function *addCountParameter(Function &body) {
  llvm::SmallVector<llvm::Type *> types(body.getFunctionType()->params());
  types.push_back(llvm::Type::getInt32Ty(body.getContext()));
  Function *wider = Function::Create(llvm::FunctionType::get(body.getReturnType(), types, false),
                                     body.getLinkage(), "", body.getParent());
  wider->takeName(&body);
  wider->copyAttributesFrom(&body);
  wider->copyMetadata(&body, 0);
  wider->splice(wider->end(), &body);
  for (auto [from, to] : llvm::zip_first(body.args(), wider->args()))
    from.replaceAllUsesWith(&to);
  return wider;
}

// Threads that have no part in a region must still meet its barriers: see `awaitRegionEnd`.
void expandFork(CallInst &fork) {
  Function *old = fork.getCalledFunction(), *body = addCountParameter(*old);
  const bool hasBarrier = answerQueries(*body, body->getArg(old->arg_size()));
  llvm::IRBuilder<> ir(&fork);
  llvm::SmallVector<Value *> arguments(fork.args());
  arguments.push_back(callRuntime(ir, "__davit_region_size", threadsOf(fork)));
  callRuntime(ir, "__davit_team_barrier");
  Value *takesPart = nullptr;
  if (threadsOf(fork) != ir.getInt32(0)) {
    takesPart = ir.CreateICmpULT(callRuntime(ir, "__davit_thread"), arguments.back());
    enterIf(ir, takesPart);
  }
  ir.CreateCall(body, arguments);
  ir.SetInsertPoint(&fork);
  if (takesPart && hasBarrier)
    callRuntime(ir, "__davit_join", takesPart);
  else
    callRuntime(ir, "__davit_team_barrier");
  fork.eraseFromParent();
  old->eraseFromParent();
}

} // namespace

bool isStatelessCall(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return false;
  const StringRef name = callee->getName();
  return callee->isIntrinsic() || isRealMathFunction(name) || libraryEffects(name).empty() ||
         (name.starts_with("__") && libraryEffects(name) == Effect::Reads) ||
         llvm::is_contained(statelessRoutines, name.rtrim('_'));
}

StatelessKernels::StatelessKernels(llvm::Module &module) {
  for (Function &function : module) {
    bool own = function.isInterposable();
    for (const CallBase *call : findAll<CallBase>(function)) {
      if (const Function *callee = definedCallee(*call))
        usesState.inherit(&function, callee);
      else
        own |= !isFreeOfState(*call);
    }
    usesState[&function] = own;
  }
  usesState.solve();
}

bool StatelessKernels::needsState(const CallBase &call) const {
  if (const Function *callee = definedCallee(call))
    return usesState.lookup(callee);
  return !isFreeOfState(call) && queryOf(call) == Query::None;
}

bool StatelessKernels::rewrite(Function &kernel) const {
  for (const CallBase *call : findAll<CallBase>(kernel)) {
    if (!isFork(*call) && needsState(*call))
      return false;
    Function *body = isFork(*call) ? call->getCalledFunction() : nullptr;
    if (body && (!body->hasOneUse() || llvm::any_of(findAll<CallBase>(*body), [&](CallBase *inner) {
          return needsState(*inner);
        })))
      return false;
  }
  answerQueries(kernel, nullptr);
  const llvm::SmallVector<CallInst *> forks = forksIn(kernel);
  for (CallInst *fork : llvm::reverse(forks))
    expandFork(*fork);
  removeIdleBarriers(kernel);
  return true;
}

} // namespace davit::gpu
