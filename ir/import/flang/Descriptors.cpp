// flang's descriptors, and two of its faults in mapping them.

#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

/// The number of zeroed 64-bit words that replace an absent descriptor. No descriptor is larger.
constexpr int64_t absentWords = 64;

/// The `memcpy` ops that fill each stack slot.
using Copies = llvm::DenseMap<Value, llvm::SmallVector<IntrinsicOp, 1>>;

/// To compute the bounds of a component's map, flang copies the component's descriptor, even if the
/// record is an absent argument or is not allocated. This makes those copies read zeros instead.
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
      insertBefore(builder, copy);
      const Value readable = unlessAbsent(builder, from);
      builder.replaceOperands(copy, [&](Value old) { return old == from ? readable : old; });
    }
  }
}

/// For an array of assumed shape, flang maps only the data. With `nowait`, the directive would read
/// the data pointer after the procedure has returned, so this adds a map of the descriptor.
void restoreDescriptors(Builder &builder, Op directive) {
  const List<Value> maps = MapClause(directive).maps();
  llvm::SmallDenseSet<Value> members;
  for (const Value handle : maps)
    members.insert_range(mapOf(handle).members());
  insertBefore(builder, directive);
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
  // For `target enter data` and `exit data`, flang may map the loaded pointer, not its address.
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
  const Constant value = module.zero(module.arrayType(module.integerType(64), absentWords));
  const Value zeros =
      defineGlobal(builder, "davit.absent", value, Linkage::Internal, /*isConstant=*/true);
  const Value isAbsent =
      builder.createICmp(IntPredicate::Eq, object, builder.constant(module.zero(object.type())));
  return builder.createSelect(isAbsent, zeros, address);
}

void mendTargetConstructs(Builder &builder, Op function) {
  llvm::SmallVector<MapInfoOp> components;
  llvm::SmallVector<Op> constructs;
  Copies copies;
  function.walk([&](Op op) {
    if (const auto map = op.as<MapInfoOp>(); map.variable().definingOp().is<GepOp>())
      components.push_back(map);
    else if (op.is<TargetOp>() || (MapClause(op) && NowaitClause(op)))
      constructs.push_back(op);
    else if (bulkSource(op) && bulkDestination(op).definingOp().is<AllocaOp>())
      copies[bulkDestination(op)].push_back(op.as<IntrinsicOp>());
  });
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
