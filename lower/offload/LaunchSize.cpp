#include "lower/offload/LaunchSize.h"

#include "analysis/LaunchBounds.h"
#include "lower/offload/MapTree.h"
#include "lower/offload/Section.h"
#include "lower/openmp/LoopNest.h"

namespace davit {
namespace {

/// Emits the region's ops that compute the bounds, over the host's own values and variables.
void evaluate(FunctionLowering &fn, TargetOp op, const LaunchBounds &bounds) {
  for (const auto [value, argument] : llvm::zip(op.values(), op.valuesArguments()))
    fn.bind(argument, fn.value(value));
  llvm::DenseMap<Value, Value> variables;
  for (const auto [handle, argument] : llvm::zip(op.maps(), op.mapsArguments()))
    variables[argument] = mapOf(handle).variable();
  for (const Op step : bounds.ops) {
    const LoadOp load = step.as<LoadOp>();
    step.forEachOperand([&](Value operand) {
      if (llvm::Value *variable = fn.value(variables.lookup(operand)))
        fn.bind(operand, load ? emitReadable(fn, variable, fn.type(load.type())) : variable);
    });
    fn.lower(step);
  }
}

void requireKnown(FunctionLowering &fn, Op op, llvm::StringRef clause, Value given, Value known) {
  if (given && !known)
    fn.error(op, "for a GPU the host evaluates '" + clause +
                     "' before the launch, so it must follow without calls from constants, from "
                     "'values' or from mapped variables");
}

/// The lower of two limits, where 0 is none.
llvm::Value *tighter(FunctionLowering &fn, llvm::Value *limit, Value other) {
  if (!other)
    return limit;
  llvm::Value *given = fn.integer(other, fn.b.getInt64Ty());
  llvm::Value *one = fn.b.getInt64(1);
  // Subtracting 1 wraps 0 round to the largest unsigned number.
  return choose(fn.b, fn.b.CreateICmpULT(fn.b.CreateSub(given, one), fn.b.CreateSub(limit, one)),
                given, limit);
}

} // namespace

LaunchSize emitLaunchSize(FunctionLowering &fn, TargetOp op) {
  const LaunchBounds bounds = findLaunchBounds(fn.module.analysis, op);
  requireKnown(fn, bounds.teams, "num_teams", bounds.teams.numTeams(), bounds.numTeams);
  requireKnown(fn, bounds.teams, "thread_limit", bounds.teams.threadLimit(), bounds.threadLimit);
  requireKnown(fn, bounds.teams, "if", bounds.teams.ifExpr(), bounds.condition);
  const llvm::DebugLoc location = fn.b.getCurrentDebugLocation();
  evaluate(fn, op, bounds);
  fn.b.SetCurrentDebugLocation(location);

  llvm::Value *none = fn.b.getInt64(0), *one = fn.b.getInt64(1);
  llvm::Value *teams = bounds.teams ? tighter(fn, none, bounds.numTeams) : one;
  if (bounds.condition)
    teams = choose(fn.b, fn.value(bounds.condition), teams, one);
  llvm::Value *threads = none;
  for (const Value limit : {op.threadLimit(), bounds.threadLimit, bounds.numThreads})
    threads = tighter(fn, threads, limit);
  return {teams, threads, bounds.loop ? LoopNest(fn, bounds.loop).iterations().end : none};
}

} // namespace davit
