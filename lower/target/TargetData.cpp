// Lowers the constructs that only move data. Without a device they have nothing to do, apart from
// keeping their place among tasks.

#include "lower/openmp/Runtime.h"
#include "lower/scalar/Values.h"
#include "lower/target/MapList.h"
#include "lower/target/Section.h"
#include "lower/target/TargetTask.h"

namespace davit {
namespace {

using enum llvm::omp::OpenMPOffloadMappingFlags;

constexpr llvm::StringLiteral beginCall = "__tgt_target_data_begin_mapper";
constexpr llvm::StringLiteral endCall = "__tgt_target_data_end_mapper";
constexpr llvm::StringLiteral updateCall = "__tgt_target_data_update_mapper";

void callWith(FunctionLowering &fn, Op op, llvm::StringRef name, llvm::Value *device,
              const MapArrays &arrays) {
  callRuntime(fn, name, nullptr,
              {sourceLocation(fn, op), device, arrays.count, arrays.bases, arrays.begins,
               arrays.sizes, arrays.flags, arrays.names, arrays.mappers});
}

void callWith(FunctionLowering &fn, Op op, llvm::StringRef name, llvm::Value *device, MapList &list,
              MapFlags without = OMP_MAP_NONE) {
  if (!list.entries().empty())
    list.withArrays([&](const MapArrays &arrays) { callWith(fn, op, name, device, arrays); },
                    without);
}

llvm::SmallVector<MapNode, 0> nodesOf(Op op) { return arrangeMaps(mapsOf(MapClause(op).maps())); }

void emitMove(FunctionLowering &fn, Op op, llvm::StringRef name, MapPhase phase) {
  MapList list(fn);
  list.add(nodesOf(op), phase);
  callWith(fn, op, name, emitDevice(fn, op), list);
}

void emitUpdateInRuns(FunctionLowering &fn, Op op, const MapNode &node) {
  const Section section = emitSection(fn, node.map);
  emitForEachRun(fn, section, [&](llvm::Value *begin, llvm::Value *size) {
    MapList list(fn);
    list.add({section.base, begin, size, flagsOf(node), node.map});
    callWith(fn, op, updateCall, emitDevice(fn, op), list);
  });
}

/// An update counts no references, so each map stands alone. Its section may have gaps.
void emitUpdate(FunctionLowering &fn, Op op) {
  MapList list(fn);
  llvm::SmallVector<MapNode> withGaps;
  for (const MapNode &node : nodesOf(op)) {
    if ((flagsOf(node) & (OMP_MAP_TO | OMP_MAP_FROM)) == OMP_MAP_NONE)
      continue;
    if (!isAlwaysContiguous(node.map)) {
      withGaps.push_back(node);
      continue;
    }
    const Section section = emitSection(fn, node.map);
    list.add({section.base, section.begin, section.size, flagsOf(node), node.map});
  }
  callWith(fn, op, updateCall, emitDevice(fn, op), list);
  for (const MapNode &node : withGaps)
    emitUpdateInRuns(fn, op, node);
}

void lowerDirective(FunctionLowering &fn, Op op,
                    llvm::function_ref<void(FunctionLowering &)> emit) {
  takeClauses<IfClause, DeviceClause, MapClause>(fn, op);
  emitTargetTask(fn, op, {}, [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *>) {
    if (task.module.offloading)
      emitIfAsked(task, op, std::bind_front(emit, std::ref(task)));
  });
}

/// An address of `use_device_addr` or `use_device_ptr`, which the runtime is asked to translate.
struct Translation {
  MapInfoOp map;
  /// Where in the variable the pointers lie that the region's copy has translated. With none, it
  /// is the variable's own address that is translated.
  llvm::SmallVector<llvm::Value *, 1> pointers{};
  /// The entry of the first of those; the others follow.
  unsigned entry = 0;
};

class DataRegion {
public:
  DataRegion(FunctionLowering &lowering, TargetDataOp construct)
      : fn(lowering), b(lowering.b), op(construct), list(lowering), lookups(lowering) {}

  void emit() {
    list.add(nodesOf(op), MapPhase::Enter);
    for (const Value handle : op.useDeviceAddr())
      translations.push_back(askForAddress(mapOf(handle)));
    for (const Value handle : op.useDevicePtr())
      translations.push_back(askForPointer(mapOf(handle)));
    // The body may change the default device.
    llvm::Value *device =
        op.device() ? emitDevice(fn, op)
                    : b.CreateSExt(callRuntime(fn, "omp_get_default_device", b.getInt32Ty()),
                                   b.getInt64Ty());
    const auto ask = [&](const MapArrays &arrays) {
      callWith(fn, op, beginCall, device, arrays);
      keepAnswers(arrays.bases);
    };
    emitIfAsked(fn, op, [&] {
      callWith(fn, op, beginCall, device, list);
      if (!answers.empty())
        lookups.withArrays(ask);
    });

    llvm::SmallVector<llvm::Value *> arguments;
    for (const Translation &translation : translations)
      arguments.push_back(translate(translation));
    fn.lowerRegion(op.body(), arguments);
    // What was present on entry may have been deleted since.
    emitIfAsked(fn, op, [&] { callWith(fn, op, endCall, device, list, OMP_MAP_PRESENT); });
  }

private:
  /// Adds an entry that maps nothing, and a slot for what the runtime answers. It passes for a
  /// member, or the runtime would count a reference and the body could not unmap the data.
  void lookUp(llvm::Value *base, llvm::Value *begin) {
    lookups.add({begin, begin, b.getInt64(0), OMP_MAP_RETURN_PARAM | OMP_MAP_MEMBER_OF});
    bases.push_back(base);
    answers.push_back(fn.slot(b.getPtrTy(), "device.address"));
    b.CreateStore(nullPointer(b), answers.back());
  }

  /// For a descriptor it is the data that has a device address; the host reads the rest.
  Translation askForAddress(MapInfoOp map) {
    Translation translation{map, {}, unsigned(answers.size())};
    llvm::SmallVector<MapInfoOp> data;
    for (const MapInfoOp member : mapsOf(map.members()))
      if (member.pointerAddress()) {
        translation.pointers.push_back(fn.value(member.pointerAddress()));
        data.push_back(member);
      }
    for (const MapInfoOp each : data.empty() ? llvm::ArrayRef(map) : llvm::ArrayRef(data)) {
      const Section section = emitSection(fn, each);
      lookUp(section.base, section.begin);
    }
    return translation;
  }

  Translation askForPointer(MapInfoOp map) {
    if (!map.members().empty() || map.pointerAddress())
      return askForAddress(map);
    const Translation translation{map, {fn.value(map.variable())}, unsigned(answers.size())};
    llvm::Value *pointer =
        b.CreateLoad(b.getPtrTy(), emitReadable(fn, translation.pointers.front(), b.getPtrTy()));
    lookUp(pointer, pointer);
    return translation;
  }

  void keepAnswers(llvm::Value *array) {
    for (const auto [index, answer] : llvm::enumerate(answers)) {
      llvm::Value *place = b.CreateConstGEP1_32(b.getPtrTy(), array, index);
      b.CreateStore(b.CreateLoad(b.getPtrTy(), place), answer);
    }
  }

  /// What is not on the device keeps the host's address.
  llvm::Value *deviceAddress(unsigned lookup) {
    llvm::Value *begin = lookups.entries()[lookup].begin, *base = bases[lookup];
    llvm::Value *found = b.CreateLoad(b.getPtrTy(), answers[lookup]);
    llvm::Value *moved = b.CreatePtrAdd(found, b.CreatePtrDiff(b.getInt8Ty(), base, begin));
    return b.CreateSelect(b.CreateIsNull(found), base, moved);
  }

  llvm::Value *translate(const Translation &translation) {
    if (translation.pointers.empty())
      return deviceAddress(translation.entry);
    llvm::Type *type = fn.type(translation.map.type());
    llvm::Value *original = fn.value(translation.map.variable()), *copy = fn.slot(type);
    b.CreateMemCpy(copy, {}, emitReadable(fn, original, type), {}, fn.module.sizeOf(type));
    for (const auto [index, pointer] : llvm::enumerate(translation.pointers))
      b.CreateStore(deviceAddress(translation.entry + index),
                    b.CreatePtrAdd(copy, b.CreatePtrDiff(b.getInt8Ty(), pointer, original)));
    return choose(fn.b, emitIsAbsent(fn, original), original, copy);
  }

  FunctionLowering &fn;
  llvm::IRBuilder<> &b;
  TargetDataOp op;
  MapList list, lookups;
  llvm::SmallVector<Translation> translations;
  /// For each look-up, the base of its section and a slot.
  llvm::SmallVector<llvm::Value *> bases, answers;
};

} // namespace

void lowerOp(FunctionLowering &fn, TargetDataOp op) {
  takeClauses<IfClause, DeviceClause, MapClause, UseDeviceAddrClause, UseDevicePtrClause>(fn, op);
  if (fn.module.offloading)
    return DataRegion(fn, op).emit();
  llvm::SmallVector<llvm::Value *> arguments;
  for (const List<Value> handles : {op.useDeviceAddr(), op.useDevicePtr()})
    for (const Value handle : handles)
      arguments.push_back(emitBase(fn, mapOf(handle)));
  fn.lowerRegion(op.body(), arguments);
}

void lowerOp(FunctionLowering &fn, TargetEnterDataOp op) {
  lowerDirective(fn, op,
                 [&](FunctionLowering &in) { emitMove(in, op, beginCall, MapPhase::Enter); });
}

void lowerOp(FunctionLowering &fn, TargetExitDataOp op) {
  lowerDirective(fn, op, [&](FunctionLowering &in) { emitMove(in, op, endCall, MapPhase::Exit); });
}

void lowerOp(FunctionLowering &fn, TargetUpdateOp op) {
  lowerDirective(fn, op, [&](FunctionLowering &in) { emitUpdate(in, op); });
}

// A map emits nothing: the construct that takes it reads its clauses. `descriptor` is not among
// them, since map finalization has removed it.
void lowerOp(FunctionLowering &fn, MapInfoOp op) {
  takeClauses<MapTypeClause, ByCopyClause, PointeeClause, BoundsClause, MembersClause,
              PartialClause, MapperClause, LabelClause>(fn, op);
}

// The bounds count from zero, so `start` changes no address.
void lowerOp(FunctionLowering &fn, MapBoundsOp op) {
  takeClauses<ExtentClause, StrideClause, StartClause>(fn, op);
}

} // namespace davit
