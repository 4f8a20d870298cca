// flang's descriptors, and two of its faults in mapping them.

#include "ir/DynamicTypes.h"
#include "ir/Queries.h"
#include "ir/import/flang/Mends.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace davit::importer {
namespace {

/// More than the largest descriptor has.
constexpr int64_t absentWords = 64;

/// The `memcpy` ops that fill each stack slot.
using Copies = llvm::DenseMap<Value, llvm::SmallVector<IntrinsicOp, 1>>;

/// For the bounds of a component flang copies its descriptor, even if the record is an absent
/// argument or is not allocated.
void guardBounds(Builder &builder, MapInfoOp map, Copies &copies) {
  llvm::SmallSetVector<Value, 16> sources;
  sources.insert(map.variable());
  sources.insert_range(map.bounds());
  for (size_t i = 0; i < sources.size(); ++i) {
    const Op source = sources[i].definingOp();
    if (source && !source.is<CallOp>())
      source.forEachOperand([&](Value operand) { sources.insert(operand); });
    for (const IntrinsicOp copy : std::exchange(copies[sources[i]], {})) {
      const Value from = copy.arguments().lookup(1);
      sources.insert(from);
      if (!from.definingOp().is<GepOp>() ||
          copy.arguments().lookup(2).integer().value_or(INT64_MAX) > absentWords * 8)
        continue;
      builder.setInsertionPointBefore(copy);
      builder.setLocation(copy.location());
      const Value readable = unlessAbsent(builder, from);
      builder.replaceOperands(copy, [&](Value old) { return old == from ? readable : old; });
    }
  }
}

/// For an array of assumed shape, flang gives a directive only the map of the data. A deferred one
/// would then read the pointer after the procedure has returned.
void restoreDescriptors(Builder &builder, Op directive) {
  const List<Value> maps = MapClause(directive).maps();
  llvm::SmallDenseSet<Value> members;
  for (const Value handle : maps)
    members.insert_range(mapOf(handle).members());
  builder.setInsertionPointBefore(directive);
  builder.setLocation(directive.location());
  llvm::SmallDenseMap<Value, Value> descriptors;
  for (const Value handle : llvm::to_vector(maps)) {
    const GepOp pointer = descriptorOf(builder.module(), mapOf(handle));
    if (!pointer || !mapOf(handle).pointerAddress() || members.contains(handle))
      continue;
    MapInfoOperands fields;
    fields.variable = pointer.base();
    fields.type = pointer.type();
    fields.mapType = MapType::IsDescriptor;
    fields.members = {handle};
    fields.memberPaths = {builder.module().path({0})};
    fields.partial = true;
    descriptors[handle] = builder.createMapInfo(fields);
  }
  builder.replaceOperands(directive, [&](Value old) { return descriptors.lookup_or(old, old); });
}

} // namespace

bool isDescriptor(Module &module, Type type) {
  const Type i8 = module.integerType(8);
  const Type start[] = {
      module.pointerType(), module.integerType(64), module.integerType(32), i8, i8, i8, i8};
  return llvm::all_of(llvm::enumerate(start),
                      [&](auto each) { return type.member(each.index()) == each.value(); });
}

GepOp descriptorOf(Module &module, MapInfoOp map) {
  Value address = map.pointerAddress();
  // To enter or leave the device, flang may have loaded the pointer already.
  if (!address && hasDynamicType(map))
    address = map.variable().definingOp().as<LoadOp>().address();
  const auto pointer = address.definingOp().as<GepOp>();
  return isDescriptor(module, pointer.type()) ? pointer : GepOp();
}

Value unlessAbsent(Builder &builder, Value address) {
  const Value object = objectAt(address);
  if (!object || object.symbol() || object.definingOp().is<AllocaOp>())
    return address;
  Module &module = builder.module();
  GlobalOperands zeros;
  zeros.name = module.symbol("davit.absent");
  zeros.type = module.arrayType(module.integerType(64), absentWords);
  zeros.value = module.zero(zeros.type);
  zeros.constant = true;
  zeros.linkage = Linkage::Internal;
  if (!module.lookup(zeros.name))
    builder.createGlobal(zeros);
  const Value isAbsent =
      builder.createICmp(IntPredicate::Eq, object, builder.constant(module.zero(object.type())));
  return builder.createSelect(isAbsent, builder.address(zeros.name.str()), address);
}

void mendTargetConstructs(Builder &builder, Op function) {
  llvm::SmallVector<MapInfoOp> components;
  llvm::SmallVector<Op> constructs;
  llvm::SmallVector<IntrinsicOp> intrinsics;
  function.walk([&](Op op) {
    if (const auto map = op.as<MapInfoOp>(); map.variable().definingOp().is<GepOp>())
      components.push_back(map);
    else if (op.is<TargetOp>() || (MapClause(op) && NowaitClause(op)))
      constructs.push_back(op);
    else if (op.is<IntrinsicOp>())
      intrinsics.push_back(op.as<IntrinsicOp>());
  });

  Copies copies;
  for (const IntrinsicOp call : intrinsics)
    if (!components.empty() && call.intrinsic().str() == "llvm.memcpy" &&
        call.arguments()[0].definingOp().is<AllocaOp>())
      copies[call.arguments()[0]].push_back(call);
  for (const MapInfoOp map : components)
    if (descriptorOf(builder.module(), map))
      guardBounds(builder, map, copies);

  for (const Op construct : constructs) {
    if (const auto target = construct.as<TargetOp>()) {
      copyPrivateOriginals(builder, target);
      unmapPrivatized(builder, target);
    } else {
      restoreDescriptors(builder, construct);
    }
  }
}

} // namespace davit::importer
