// Lowers task, taskloop, taskwait and taskyield. A taskloop is a loop that makes ordinary tasks.

#include "analysis/Constructs.h"
#include "analysis/Reductions.h"
#include "lower/openmp/Dependences.h"
#include "lower/openmp/Loops.h"
#include "lower/openmp/Schedules.h"
#include "lower/openmp/TaskLaunch.h"
#include "lower/openmp/TaskReductions.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

// libomp's default for a taskloop that has neither `grainsize` nor `num_tasks`.
constexpr uint64_t tasksPerThread = 10;

TaskOptions takeOptions(FunctionLowering &fn, Op op) {
  return {.deferred = fn.value(fn.take<IfClause>(op).ifExpr()),
          .isFinal = fn.value(fn.take<FinalClause>(op).finalExpr()),
          .priority = fn.integer(fn.take<PriorityClause>(op).priority(), fn.b.getInt32Ty()),
          .untied = bool(fn.take<UntiedClause>(op)),
          .mergeable = bool(fn.take<MergeableClause>(op)),
          .hasPrivates = true};
}

/// The closure starts with the keys for `in_reduction`. The creator reads them, since a descriptor
/// may lie in a frame that is gone when the task starts.
Closure closureFor(FunctionLowering &fn, Op op) {
  Closure closure(fn);
  const InReductionClause joined(op);
  for (const TaskReduction &target :
       taskReductions(fn, {}, joined.inReductionSyms(), joined.inReductionVars()))
    closure.add(keyOf(fn, target.recipe, target.original));
  closure.captureBody(op);
  for (const List<Value> list : {joined.inReductionVars(), ReductionClause(op).reductionVars(),
                                 LastprivateClause(op).lastprivateVars()})
    for (const Value variable : list)
      closure.capture(variable);
  return closure;
}

/// Emits a loop over the ranges of a taskloop's tasks.
void forEachTask(FunctionLowering &fn, TaskloopOp op, Range all, ChunkBody body) {
  llvm::IRBuilder<> &b = fn.b;
  const auto grain = fn.take<GrainsizeClause>(op);
  const auto tasks = fn.take<NumTasksClause>(op); // even shares are `strict` as they are
  llvm::Value *size = grain ? positiveSize(fn, grain.grainsize()) : nullptr;
  if (grain.grainsizeStrict())
    return shareRoundRobin(fn, all, {b.getInt64(0), b.getInt64(1)}, size, body);
  llvm::Value *wanted = nullptr;
  if (grain)
    wanted = larger(b, b.CreateUDiv(all.end, size), b.getInt64(1));
  else if (tasks)
    wanted = positiveSize(fn, tasks.numTasks());
  else
    wanted = b.CreateMul(platformOf(fn).worker(fn, Level::Team).count, b.getInt64(tasksPerThread));
  llvm::Value *count = smaller(b, wanted, all.end);
  fn.emitFor(count, [&](llvm::Value *number) { body(blockOf(fn, all, {number, count})); });
}

/// Where the reduction is the `simd`'s alone and its `init` reads the original, the tasks reduce
/// into a total of their creator's, so that the original stays as it is until all have ended.
llvm::SmallVector<std::pair<Value, Reduction>, 0> makeTotals(FunctionLowering &fn, TaskloopOp op) {
  llvm::SmallVector<std::pair<Value, Reduction>, 0> totals;
  const ReductionClause clause(wrappedBy(op));
  for (auto [name, variable] : llvm::zip(clause.reductionSyms(), clause.reductionVars())) {
    const auto recipe = fn.module.ir.lookup(name).as<DeclareReductionOp>();
    if (NogroupClause(op) || variable.block() == op.body().entry() ||
        !startsFromOriginal(fn.module.analysis, recipe))
      continue;
    llvm::Value *original = fn.value(variable);
    llvm::Value *storage = slotForCopy(fn, fn.type(recipe.type()), variable);
    totals.push_back(
        {variable, {recipe, original, initializeReduction(fn, recipe, original, storage)}});
  }
  return totals;
}

} // namespace

void Platform::loopTask(FunctionLowering &fn, TaskloopOp op, Range range, Range all,
                        const FromCreator &totals) {
  TaskOptions options = takeOptions(fn, op);
  if (!NogroupClause(op)) { // the thread is about to wait, so it runs the last task itself
    llvm::Value *more = fn.b.CreateICmpNE(range.end, all.end);
    options.deferred = options.deferred ? fn.b.CreateAnd(options.deferred, more) : more;
  }
  Closure closure = closureFor(fn, op);
  const unsigned begin = closure.add(range.begin), end = closure.add(range.end);
  // The creator reads the linear variables, since the last task may write them before others start.
  llvm::SmallVector<std::pair<Value, unsigned>, 1> places;
  const LinearClause clause(wrappedBy(op));
  for (auto [type, variable] : llvm::zip(clause.linearTypes(), clause.linearVars()))
    if (variable.block() != op.body().entry())
      places.emplace_back(variable,
                          closure.add(fn.b.CreateLoad(fn.type(type), fn.value(variable))));
  for (const Value variable : ReductionClause(wrappedBy(op)).reductionVars())
    if (llvm::Value *total = totals.lookup(variable))
      places.emplace_back(variable, closure.add(total));
  emitTask(fn, op, options, closure,
           [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> arrived, DataSharing *copies) {
             joinTaskReductions(task, op, arrived);
             FromCreator given;
             for (auto [variable, place] : places)
               given[variable] = arrived[place];
             emitTaskIterations(task, op, *copies, {arrived[begin], arrived[end]}, given);
           });
}

void lowerOp(FunctionLowering &fn, TaskOp op) {
  TaskOptions options = takeOptions(fn, op);
  options.event = fn.take<DetachClause>(op).event();
  emitTask(fn, op, options, closureFor(fn, op),
           [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> arrived, DataSharing *) {
             joinTaskReductions(task, op, arrived);
             task.lowerRegion(op.body());
           });
}

void lowerOp(FunctionLowering &fn, TaskloopOp op) {
  const Range all = LoopNest(fn, nestOf(op)).iterations();
  const bool grouped = !fn.take<NogroupClause>(op);
  const auto totals = makeTotals(fn, op);
  FromCreator addresses;
  for (const auto &[variable, total] : totals)
    addresses[variable] = total.own;
  if (grouped)
    platformOf(fn).beginTaskgroup(fn, op,
                                  taskReductions(fn, op, op.reductionSyms(), op.reductionVars()));
  forEachTask(fn, op, all,
              [&](Range range) { platformOf(fn).loopTask(fn, op, range, all, addresses); });
  if (grouped)
    platformOf(fn).endTaskgroup(fn, op);
  for (const Reduction &total : llvm::make_second_range(totals)) {
    platformOf(fn).combine(fn, op, total, Level::League);
    destroyReduction(fn, total.recipe, total.own);
  }
}

void lowerOp(FunctionLowering &fn, TaskwaitOp op) {
  const Dependences dependences(fn, op);
  if (fn.take<NowaitClause>(op)) // later tasks wait instead, behind an empty one
    emitTask(fn, op, {}, Closure(fn),
             [](FunctionLowering &, llvm::ArrayRef<llvm::Value *>, DataSharing *) {});
  else if (dependences)
    dependences.wait();
  else
    callRuntimeAt(fn, op, "__kmpc_omp_taskwait");
}

void lowerOp(FunctionLowering &fn, TaskyieldOp op) {
  callRuntimeAt(fn, op, "__kmpc_omp_taskyield", {fn.b.getInt32(0)});
}

} // namespace davit
