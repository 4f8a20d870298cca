// Lowers the constructs that only move data. Without a device they have nothing to do, apart from
// keeping their place among tasks.

#include "lower/offload/MapList.h"
#include "lower/offload/Offloading.h"
#include "lower/offload/Section.h"
#include "lower/offload/TargetTask.h"

namespace davit {
namespace {

llvm::SmallVector<MapNode, 0> nodesOf(Op op) { return arrangeMaps(mapsOf(MapClause(op).maps())); }

/// Passes the op's maps to a function of the map runtime.
llvm::Value *passMaps(Op op, const MapAddresses &addresses, RuntimeFunction function) {
  FunctionLowering &fn = addresses.fn;
  MapList list(fn);
  list.add(addresses, MapUser::DataConstruct);
  return list.pass(function, {sourceLocation(fn, op), emitDevice(fn, op)});
}

void lowerDirective(FunctionLowering &fn, Op op, RuntimeFunction function) {
  fn.takeAll<IfClause, DeviceClause, MapClause>(op);
  const llvm::SmallVector<MapNode, 0> nodes = nodesOf(op);
  emitTargetTask(fn, op, MapAddresses::takeDescriptors(fn, op, nodes),
                 [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> taken) {
                   if (offloadingOf(task.module))
                     emitIfAsked(task, op, [&] { passMaps(op, {task, nodes, taken}, function); });
                 });
}

/// Gives the region of `target data` the arguments of `use_device_addr` and `use_device_ptr`.
class Translator {
public:
  Translator(FunctionLowering &lowering, llvm::Value *runtimesRegion)
      : fn(lowering), b(lowering.b), region(runtimesRegion) {}

  /// For a descriptor, returns a copy on the host whose data pointer is the device's.
  llvm::Value *useAddress(MapInfoOp map) {
    llvm::SmallVector<Replacement, 1> replacements;
    for (const MapInfoOp member : mapsOf(map.members()))
      if (member.pointerAddress())
        replacements.push_back({fn.value(member.pointerAddress()), translate(member)});
    return replacements.empty() ? translate(map) : copyWith(map, replacements);
  }

  llvm::Value *usePointer(MapInfoOp map) {
    if (!map.members().empty() || map.pointerAddress())
      return useAddress(map);
    llvm::Value *variable = fn.value(map.variable());
    llvm::Value *pointer = b.CreateLoad(b.getPtrTy(), emitReadable(fn, variable, b.getPtrTy()));
    return copyWith(map, Replacement{variable, translate(pointer, pointer)});
  }

private:
  struct Replacement {
    llvm::Value *place, *pointer;
  };

  /// Data that is not on the device keeps its host address.
  llvm::Value *translate(llvm::Value *base, llvm::Value *begin) {
    return callRuntime(fn, "__davit_device_address", {region, base, begin});
  }
  llvm::Value *translate(MapInfoOp map) {
    llvm::Value *base = emitBase(fn, map);
    return translate(base, emitSection(fn, map, base).begin);
  }

  /// A copy of the map's variable with other pointers in it.
  llvm::Value *copyWith(MapInfoOp map, llvm::ArrayRef<Replacement> replacements) {
    llvm::Type *type = fn.type(map.type());
    llvm::Value *original = fn.value(map.variable()), *copy = fn.slot(type);
    b.CreateMemCpy(copy, {}, emitReadable(fn, original, type), {}, fn.module.sizeOf(type));
    for (const auto [place, pointer] : replacements)
      b.CreateStore(pointer, b.CreatePtrAdd(copy, emitDistance(fn, original, place)));
    return choose(b, emitIsAbsent(fn, original), original, copy);
  }

  FunctionLowering &fn;
  llvm::IRBuilder<> &b;
  llvm::Value *region;
};

void emitDataRegion(FunctionLowering &fn, TargetDataOp op) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *slot = fn.slot(b.getPtrTy(), "data.region");
  b.CreateStore(nullPointer(b), slot);
  emitIfAsked(fn, op,
              [&] { b.CreateStore(passMaps(op, {fn, nodesOf(op)}, "__davit_begin_data"), slot); });
  llvm::Value *region = b.CreateLoad(b.getPtrTy(), slot);

  Translator translator(fn, region);
  llvm::SmallVector<llvm::Value *> arguments;
  for (const MapInfoOp map : mapsOf(op.useDeviceAddr()))
    arguments.push_back(translator.useAddress(map));
  for (const MapInfoOp map : mapsOf(op.useDevicePtr()))
    arguments.push_back(translator.usePointer(map));
  fn.lowerRegion(op.body(), arguments);
  callRuntime(fn, "__davit_end_data", region);
}

} // namespace

void lowerOp(FunctionLowering &fn, TargetDataOp op) {
  fn.takeAll<IfClause, DeviceClause, MapClause, UseDeviceAddrClause, UseDevicePtrClause>(op);
  if (offloadingOf(fn.module))
    return emitDataRegion(fn, op);
  llvm::SmallVector<llvm::Value *> arguments;
  for (const List<Value> handles : {op.useDeviceAddr(), op.useDevicePtr()})
    for (const Value handle : handles)
      arguments.push_back(emitBase(fn, mapOf(handle)));
  fn.lowerRegion(op.body(), arguments);
}

void lowerOp(FunctionLowering &fn, TargetEnterDataOp op) {
  lowerDirective(fn, op, "__davit_enter_data");
}

void lowerOp(FunctionLowering &fn, TargetExitDataOp op) {
  lowerDirective(fn, op, "__davit_exit_data");
}

void lowerOp(FunctionLowering &fn, TargetUpdateOp op) {
  lowerDirective(fn, op, "__davit_update_data");
}

// A map emits nothing: the construct that takes it reads its clauses. `descriptor` is not among
// them, since map finalization has removed it.
void lowerOp(FunctionLowering &fn, MapInfoOp op) {
  fn.takeAll<MapTypeClause, ByCopyClause, PointeeClause, BoundsClause, MembersClause, PartialClause,
             MapperClause, LabelClause>(op);
}

// The bounds count from zero, so `start` changes no address.
void lowerOp(FunctionLowering &fn, MapBoundsOp op) {
  fn.takeAll<ExtentClause, StrideClause, StartClause>(op);
}

} // namespace davit
