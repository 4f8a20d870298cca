// flang writes many an `omp.map.info` with the wrong bounds, direction or members. Each function
// here names one such fault, and `mendMap` applies them to a map as soon as it has been read.

#include "ir/TypeRules.h"
#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

/// A string's map has the type of one character, which looks like any integer of that size.
bool mayBeString(MapInfoOp map) {
  return map.type().is(Type::Integer) && llvm::is_contained({8U, 16U, 32U}, map.type().bits());
}

/// flang counts the characters of an argument of assumed length as if each were one byte.
void mendCharacterStride(Builder &builder, MapInfoOp map) {
  const auto characters = map.bounds()[0].definingOp().as<MapBoundsOp>();
  if (characters.strideInBytes() && characters.stride().integer() == 1)
    edit(builder, characters, [](auto &fields) { fields.strideInBytes = false; });
}

/// For other strings, flang adds a dimension for the characters. It puts that dimension last though
/// it varies fastest, and gives it an extent that is one too small. This makes the characters part
/// of the element type instead. Returns whether the map was of strings.
bool mendCharacterBounds(Builder &builder, MapInfoOp map) {
  MapInfoOperands fields = map.operands();
  const auto last = fields.bounds.back().definingOp().as<MapBoundsOp>();
  const std::optional<int64_t> upper = last.upper().integer();
  if (!upper || last.lower().integer() != 0 || last.extent().integer() != upper)
    return false;
  // A single character needs no mending, and integers of assumed size have the same bounds.
  if (*upper == 0 && has(fields.mapType, MapType::Implicit) && !fields.byCopy)
    return false;
  fields.bounds.pop_back();
  // The array is wrapped in a struct so that the remaining bounds are not applied to it. If the
  // length is not a constant, the element type is a byte, and the stride gives the real size.
  Module &module = builder.module();
  const bool isConstant = *upper >= 0 && *upper < UINT32_MAX;
  fields.type = isConstant ? module.structType(module.arrayType(fields.type, *upper + 1))
                           : module.integerType(8);
  builder.update(map, fields.state());
  return true;
}

/// Loads a member of a descriptor, or 0 if the descriptor belongs to an absent argument.
Value loadMember(Builder &builder, GepOp descriptor, llvm::ArrayRef<int32_t> path,
                 unsigned bits = 64) {
  llvm::SmallVector<Value> indices{builder.i32(0)};
  for (const int32_t index : path)
    indices.push_back(builder.i32(index));
  const Value address = builder.createGep(descriptor.type(), descriptor.base(), indices);
  return builder.createLoad(builder.module().integerType(bits), unlessAbsent(builder, address));
}

/// The bounds of the whole array. The descriptor of an array of assumed rank has more dimensions
/// than the array uses; each unused one gets an extent of 1.
llvm::SmallVector<Value> wholeBounds(Builder &builder, GepOp descriptor, int32_t dimensions) {
  const Value rank = loadMember(builder, descriptor, Rank, 8);
  llvm::SmallVector<Value> all;
  for (int32_t i = 0; i < dimensions; ++i) {
    const Value isUsed =
        builder.createICmp(IntPredicate::Ugt, rank, builder.integer(rank.type(), i));
    const auto ifUsed = [&](DescriptorMember member, Value otherwise) {
      return builder.createSelect(isUsed, loadMember(builder, descriptor, {Dimensions, i, member}),
                                  otherwise);
    };
    MapBoundsOperands bounds;
    bounds.lower = builder.i64(0);
    bounds.upper = builder.createSub(ifUsed(DimensionExtent, builder.i64(1)), builder.i64(1));
    bounds.stride = ifUsed(DimensionStride, builder.i64(0));
    bounds.strideInBytes = true;
    all.push_back(builder.createMapBounds(bounds));
  }
  return all;
}

/// flang maps one character of a string whose length is in its descriptor, and derives an array's
/// outer strides as if it were contiguous. An array of constant shape or assumed rank may get no
/// bounds at all. This reads the length, strides and bounds from the descriptor.
void mendFromDescriptor(Builder &builder, MapInfoOp map, GepOp descriptor) {
  MapInfoOperands fields = map.operands();
  const Type dimensions = descriptor.type().member(Dimensions);
  const bool isArray = dimensions.is(Type::Array);
  builder.setInsertionPointBefore(map);
  const bool hasEachDimension = fields.bounds.size() == (isArray ? dimensions.size() : 0);
  for (int32_t i = 1; hasEachDimension && size_t(i) < fields.bounds.size(); ++i) {
    const auto given = fields.bounds[i].definingOp().as<MapBoundsOp>();
    if (!given.strideInBytes() || given.stride().definingOp().is<LoadOp>())
      continue;
    MapBoundsOperands bounds = given.operands();
    bounds.stride = loadMember(builder, descriptor, {Dimensions, i, DimensionStride});
    fields.bounds[i] = builder.createMapBounds(bounds);
  }
  const bool lacksBounds = isArray && fields.bounds.empty();
  if (lacksBounds) {
    fields.bounds = wholeBounds(builder, descriptor, int32_t(dimensions.size()));
    while (fields.type.is(Type::Array))
      fields.type = fields.type.element();
  }
  // Where the type does not give an element's size, its bytes become a new first dimension.
  if (hasDynamicType(map) || (hasEachDimension && mayBeString(map)) ||
      (lacksBounds && !fields.type.is(Type::Struct))) {
    MapBoundsOperands bytes;
    bytes.lower = builder.i64(0);
    bytes.upper = builder.createSub(loadMember(builder, descriptor, ElementBytes), builder.i64(1));
    bytes.strideInBytes = hasDynamicType(map);
    if (bytes.strideInBytes)
      bytes.stride = builder.i64(1);
    else
      fields.type = builder.module().integerType(8);
    fields.bounds.insert(fields.bounds.begin(), builder.createMapBounds(bytes));
  }
  builder.update(map, fields.state());
}

/// flang maps a descriptor like any record. Copying it back would undo changes on the host, such as
/// `move_alloc`, so `from` is dropped. A local descriptor would also stay mapped after its
/// procedure has returned; `partial` prevents that, and changes nothing for a member of a record.
void markDescriptor(Builder &builder, MapInfoOp map) {
  dropCopyBack(builder, map);
  MapInfoOperands fields = map.operands();
  fields.mapType = fields.mapType | MapType::IsDescriptor;
  fields.partial = !fields.members.empty();
  builder.update(map, fields.state());
}

/// To map components of a record that has a descriptor, flang maps the whole record. That fails if
/// only those components are on the device, so the map becomes implicit, which accepts a part.
void makeDoWithComponents(Builder &builder, MapInfoOp descriptor) {
  const MapInfoOp record = mapOf(descriptor.members()[0]);
  if (record.pointerAddress())
    edit(builder, record,
         [](auto &fields) { fields.mapType = fields.mapType | MapType::Implicit; });
}

/// For a component such as `r%c`, if the lower bound of `c` is not 1 or `r` is an array, flang
/// makes a descriptor on the stack. It maps that descriptor as the record's member, and the
/// component as its pointee. This maps the component itself as the member.
void mapComponentsInPlace(Builder &builder, MapInfoOp record) {
  MapInfoOperands fields = record.operands();
  for (size_t i = 1; i < fields.members.size() && i < fields.memberPaths.size(); ++i) {
    const MapInfoOp descriptor = mapOf(fields.members[i - 1]), data = mapOf(fields.members[i]);
    const Value slot = descriptor.variable();
    if (!slot || slot == record.variable() || data.variable() != slot || !data.pointerAddress() ||
        !isDescriptor(builder.module(), slot.definingOp().as<AllocaOp>().type()))
      continue;
    builder.setInsertionPointBefore(data);
    MapInfoOperands component = data.operands();
    component.variable =
        builder.createLoad(slot.type(), std::exchange(component.pointerAddress, {}));
    builder.update(data, component.state());

    // The construct lists the descriptor too, which now maps nothing.
    mapNothing(builder, descriptor);
    edit(builder, descriptor, [&](auto &unused) { unused.mapType = component.mapType; });
    fields.members.erase(fields.members.begin() + i - 1);
    fields.memberPaths.erase(fields.memberPaths.begin() + i);
  }
  if (fields.members.size() != record.members().size())
    builder.update(record, fields.state());
}

/// When flang adds the allocatable components that a region uses to the map of a whole record, it
/// marks that map as partial, which would leave the other components out.
void keepWholeRecord(Builder &builder, MapInfoOp map) {
  bool anyAdded = false;
  for (const Value handle : map.members()) {
    const auto member = mapOf(handle);
    if (member.label().str().ends_with(".implicit_map"))
      anyAdded = true;
    else if (!member.pointerAddress())
      return;
  }
  if (anyAdded)
    edit(builder, map, [](auto &fields) { fields.partial = false; });
}

/// A scalar that no clause lists is firstprivate. flang maps one that is wider than a pointer, so
/// the region would change the host's variable, or read an older value that is on the device.
void copyWideScalar(Builder &builder, MapInfoOp map) {
  const Type type = map.type(), part = type.member(0);
  const bool isComplex =
      type.is(Type::Struct) && type.size() == 2 && part == type.member(1) && part.is(Type::Float);
  const unsigned bits = isComplex ? 2 * part.bits() : isNumber(type) ? type.bits() : 0;
  if (bits > 64 && !map.pointerAddress() && map.bounds().empty() && map.members().empty() &&
      !map.mapper())
    edit(builder, map, [](auto &fields) { fields.byCopy = true; });
}

/// A string is not a scalar in OpenMP, so one that no clause lists is mapped `tofrom`. flang copies
/// it, or if it is long, maps it only `to`.
void mapString(Builder &builder, MapInfoOp map) {
  MapInfoOperands fields = map.operands();
  fields.byCopy = false;
  fields.mapType = MapType::To | MapType::From | MapType::Implicit;
  builder.update(map, fields.state());
}

/// Whether the map is of a descriptor, or of the pointer and length of a string argument.
bool mapsDescriptor(Module &module, MapInfoOp map) {
  const bool isString =
      map.type() == module.structType({module.pointerType(), module.integerType(64)}) &&
      has(map.mapType(), MapType::Always) && map.members().size() == 1 && map.label().str().empty();
  return (isString || isDescriptor(module, map.type())) && !map.pointerAddress() &&
         map.bounds().empty() && !map.mapper();
}

} // namespace

void mendMap(Builder &builder, MapInfoOp map) {
  if (map.byCopy() && map.mapType() == MapType::Implicit &&
      (map.type().is(Type::Array) || !map.bounds().empty()))
    mapString(builder, map);
  if (mayBeString(map) && !map.bounds().empty()) {
    mendCharacterStride(builder, map);
    if (mendCharacterBounds(builder, map) && map.bounds().empty() && !map.byCopy() &&
        !map.pointerAddress() && map.mapType() == (MapType::To | MapType::Implicit))
      mapString(builder, map);
  }
  if (map.mapType() == (MapType::To | MapType::Implicit))
    copyWideScalar(builder, map);
  if (map.members().size() > 1)
    mapComponentsInPlace(builder, map);
  if (map.partial())
    keepWholeRecord(builder, map);
  if (const GepOp descriptor = descriptorOf(builder.module(), map))
    mendFromDescriptor(builder, map, descriptor);
  else if (mapsDescriptor(builder.module(), map))
    markDescriptor(builder, map);
  if (has(map.mapType(), MapType::IsDescriptor) && map.members().size() > 1)
    makeDoWithComponents(builder, map);
}

} // namespace davit::importer
