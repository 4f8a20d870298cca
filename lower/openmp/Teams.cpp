// Lowers `omp.teams` for libomp.

#include "analysis/DeviceLibrary.h"
#include "lower/openmp/Closure.h"
#include "lower/openmp/DataSharing.h"
#include "lower/openmp/Runtime.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

bool bindsToTeamOfThreads(Op op) {
  if (const auto call = op.as<CallOp>()) {
    const Symbol name = call.callee().symbol();
    if (!name || name.str() == "omp_get_num_threads")
      return true;
    // What another file defines may hold any construct.
    return op.module().lookup(name).region(0).empty() &&
           classifyLibraryFunction(name.str()) == LibraryFunction::Unknown;
  }
  if (const auto loop = op.as<LoopOp>())
    return loop.bind() == Binding::Parallel;
  static constexpr OpCode indifferent[] = {
      ParallelOp::opCode,     DistributeOp::opCode,   SimdOp::opCode,       CriticalOp::opCode,
      FlushOp::opCode,        ErrorOp::opCode,        AtomicReadOp::opCode, AtomicWriteOp::opCode,
      AtomicUpdateOp::opCode, AtomicCompareOp::opCode};
  return op.has(Trait::Construct) && !llvm::is_contained(indifferent, op.code());
}

/// Outside its parallel regions a team has one thread, but libomp counts there all that wait for
/// the next region: a loop loses their shares, a barrier hangs and a task crashes. Whether the
/// league's code, or a function that it calls, may run into that.
bool countsThreadsAtTeamLevel(TeamsOp teams) {
  llvm::SmallSetVector<Op, 8> owners;
  owners.insert(teams);
  for (size_t i = 0; i < owners.size(); ++i)
    for (unsigned region = 0; region < owners[i].regionCount(); ++region)
      for (const Block block : owners[i].region(region).reachableBlocks())
        for (const Op op : block.ops()) {
          if (bindsToTeamOfThreads(op))
            return true;
          const Op next =
              op.is<CallOp>() ? op.module().lookup(op.as<CallOp>().callee().symbol()) : op;
          if (next && next.regionCount() != 0 && !next.is<ParallelOp>())
            owners.insert(next);
        }
  return false;
}

/// Tells the runtime the size of the league to come. Zero leaves a number to the runtime.
void pushLeagueSize(FunctionLowering &fn, TeamsOp op) {
  const auto teams = fn.take<NumTeamsClause>(op);
  const auto limit = fn.take<ThreadLimitClause>(op);
  const auto condition = fn.take<IfClause>(op);
  const Value outerLimit = op.parent().as<TargetOp>().threadLimit();
  const bool oneThread = countsThreadsAtTeamLevel(op);
  if (!teams && !limit && !condition && !outerLimit && !oneThread)
    return;
  const auto given = [&](Value operand, llvm::Value *otherwise) {
    return operand ? fn.integer(operand, fn.b.getInt32Ty()) : otherwise;
  };
  llvm::Value *most = given(teams.numTeams(), fn.b.getInt32(0));
  llvm::Value *fewest = given(teams.numTeamsLower(), most);
  if (oneThread && !teams) { // more teams make up for the threads
    llvm::Value *set = callRuntime(fn, "omp_get_max_teams", fn.b.getInt32Ty());
    most = fn.b.CreateSelect(fn.b.CreateIsNotNull(set), set,
                             callRuntime(fn, "omp_get_max_threads", fn.b.getInt32Ty()));
    fewest = fn.b.getInt32(1);
  }
  if (condition) {
    most = fn.b.CreateSelect(fn.value(condition.ifExpr()), most, fn.b.getInt32(1));
    fewest = fn.b.CreateSelect(fn.value(condition.ifExpr()), fewest, fn.b.getInt32(1));
  }
  llvm::Value *threads = given(limit.threadLimit(), given(outerLimit, fn.b.getInt32(0)));
  if (limit && outerLimit)
    threads =
        fn.b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, threads, given(outerLimit, nullptr));
  callRuntimeAt(fn, op, "__kmpc_push_num_teams_51", nullptr,
                {fewest, most, oneThread ? fn.b.getInt32(1) : threads});
}

void copyScalars(FunctionLowering &outer, FunctionLowering &team, const Closure &closure) {
  for (const Value variable : outer.copiedForEachTeam) {
    if (!closure.captures(variable))
      continue;
    llvm::Type *type = llvm::cast<llvm::AllocaInst>(outer.value(variable))->getAllocatedType();
    llvm::Value *own = team.slot(type, variable.name().str());
    team.b.CreateStore(team.b.CreateLoad(type, team.value(variable)), own);
    team.bind(variable, own);
  }
}

} // namespace

void Platform::teams(FunctionLowering &fn, TeamsOp op) {
  Closure closure(fn);
  closure.captureBody(op);
  closure.captureDataSharing(op);
  llvm::Value *record = fn.slot(closure.recordType(), "captures");
  closure.store(record);

  llvm::Type *pointer = fn.b.getPtrTy(), *nothing = fn.b.getVoidTy();
  FunctionLowering inner(fn, "teams",
                         llvm::FunctionType::get(nothing, {pointer, pointer, pointer}, false), op);
  closure.load(inner, inner.function->getArg(2));
  copyScalars(fn, inner, closure);
  DataSharing sharing(inner, op, Level::League);
  sharing.enter();
  inner.lowerRegion(op.body());
  sharing.leave();
  inner.finish();
  keepObjectsApart(inner);

  pushLeagueSize(fn, op);
  auto *fork = llvm::FunctionType::get(nothing, {pointer, fn.b.getInt32Ty(), pointer}, true);
  fn.b.CreateCall(fn.module.output.getOrInsertFunction("__kmpc_fork_teams", fork),
                  {sourceLocation(fn, op), fn.b.getInt32(1), inner.function, record});
}

void lowerOp(FunctionLowering &fn, TeamsOp op) { fn.module.platform.teams(fn, op); }

} // namespace davit
