#include "lower/offload/LaunchSize.h"

#include "lower/device/Device.h"
#include "lower/offload/MapTree.h"
#include "lower/offload/Section.h"
#include "lower/offload/TargetTask.h"
#include "lower/openmp/LoopNest.h"
#include "lower/runtime/Runtime.h"

namespace davit {
namespace {

/// Which value a load of a mapped variable gives.
enum class Copy : uint8_t { OfHost, OfDevice };

/// Where the device has the variable already, the kernel will see that value and not the host's.
llvm::Value *emitDeviceValue(FunctionLowering &fn, TargetOp op, llvm::Value *address,
                             llvm::Type *type) {
  llvm::AllocaInst *value = fn.slotWith(fn.b.CreateAlignedLoad(type, address, llvm::Align(1)));
  emitIfAsked(fn, op, [&] {
    callRuntime(fn, "__davit_read_if_present",
                {sourceLocation(fn, op), emitDevice(fn, op), value, address,
                 fn.b.getInt64(fn.module.sizeOf(type))});
  });
  return fn.load(value);
}

/// Emits ops of the region, over the host's own values and variables.
void evaluate(FunctionLowering &fn, TargetOp op, llvm::ArrayRef<Op> steps, Copy copy) {
  const llvm::DebugLoc location = fn.b.getCurrentDebugLocation();
  for (const auto [value, argument] : llvm::zip(op.values(), op.valuesArguments()))
    fn.bind(argument, fn.value(value));
  llvm::DenseMap<Value, MapInfoOp> maps;
  for (const auto [handle, argument] : llvm::zip(op.maps(), op.mapsArguments()))
    maps[argument] = mapOf(handle);
  for (const Op step : steps) {
    const LoadOp load = step.as<LoadOp>();
    step.forEachOperand([&](Value operand) {
      const MapInfoOp map = maps.lookup(operand);
      if (llvm::Value *variable = fn.value(map.variable()))
        fn.bind(operand, load || copy == Copy::OfDevice
                             ? emitReadable(fn, variable, fn.type(load ? load.type() : map.type()))
                             : variable);
    });
    const MapInfoOp map = maps.lookup(objectAt(load.address()));
    if (map && copy == Copy::OfDevice && !map.byCopy() && !has(map.mapType(), MapType::Always))
      fn.bind(load.result(),
              emitDeviceValue(fn, op, fn.value(load.address()), fn.type(load.type())));
    else
      fn.lower(step);
  }
  fn.b.SetCurrentDebugLocation(location);
}

void requireKnown(FunctionLowering &fn, Op op, llvm::StringRef clause, Value given, Value known) {
  if (given && !known)
    fn.error(op, "for a GPU the host evaluates '" + clause +
                     "' before the launch, so it must follow without calls from constants, from "
                     "'values' or from mapped variables");
}

} // namespace

LaunchSize emitLaunchSize(FunctionLowering &fn, TargetOp op) {
  const LaunchBounds bounds = findLaunchBounds(fn.module.analysis, op);
  requireKnown(fn, bounds.teams, "num_teams", bounds.teams.numTeams(), bounds.numTeams);
  requireKnown(fn, bounds.teams, "thread_limit", bounds.teams.threadLimit(), bounds.threadLimit);
  requireKnown(fn, bounds.teams, "if", bounds.teams.ifExpr(), bounds.condition);
  const auto wide = [&](Value value) {
    llvm::Value *given = fn.value(value);
    return fn.b.CreateIntCast(given, fn.b.getInt64Ty(), !given->getType()->isIntegerTy(1));
  };

  evaluate(fn, op, bounds.threadOps, Copy::OfDevice);
  llvm::Value *wanted = emitWantedThreads(fn.b, bounds, wide);
  evaluate(fn, op, bounds.ops, Copy::OfHost);
  llvm::Value *trips = bounds.loop ? LoopNest(fn, bounds.loop).iterations().end : nullptr;
  const bool isEmulated = parseDevice(fn.module.options.offload) == DeviceKind::Simt;
  return emitLaunchShape(fn.b, op, bounds, {wide, wanted, trips, isEmulated});
}

} // namespace davit
