// flang maps each array that a region names, even one that only a construct inside makes private.
// Copying that back wastes time, and after `nowait` it overwrites a stack frame that has gone.
//
// So this follows the address of an implicitly mapped array through the region. If nothing is ever
// read or written there, the map brings no data.

#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

using Users = llvm::DenseMap<Value, llvm::SmallVector<Op, 2>>;

bool holdsPointer(Type type) {
  return type.is(Type::Pointer) || type.is(Type::Struct) || type.is(Type::Array);
}

class Tracer {
public:
  Tracer(Module &ofRecipes, const Users &ofRegion) : module(ofRecipes), users(ofRegion) {}

  /// What the region does with the data.
  enum class Need : uint8_t { Nothing, Reading, Anything };
  /// `argument` is the address of the data, or with `isDescriptor` of its descriptor.
  Need trace(Value argument, bool isDescriptor);

private:
  /// An `Address` is or contains the data's address. A `Slot` points to memory that holds it.
  enum Kind : uint8_t { Address, Slot };

  Need visit(Op user, Value value, Kind kind);
  Need visitClauses(Op construct, Value value) const;
  Need follow(Value value, Kind kind) {
    found.insert({value, kind});
    return Need::Nothing;
  }
  Need followSlot(Value address) {
    const Value slot = objectAt(address);
    return slot.definingOp().is<AllocaOp>() ? follow(slot, Slot) : Need::Anything;
  }

  Module &module;
  const Users &users;
  llvm::SmallSetVector<std::pair<Value, unsigned>, 16> found;
};

Tracer::Need Tracer::trace(Value argument, bool isDescriptor) {
  follow(argument, isDescriptor ? Slot : Address);
  Need need = Need::Nothing;
  for (size_t i = 0; i < found.size() && need != Need::Anything; ++i) {
    const auto [value, kind] = found[i];
    if (const auto known = users.find(value); known != users.end())
      for (const Op user : known->second)
        need = std::max(need, visit(user, value, Kind(kind)));
  }
  return need;
}

Tracer::Need Tracer::visit(Op user, Value value, Kind kind) {
  if (user.has(Trait::Construct))
    return visitClauses(user, value);
  if (user.is<GepOp>())
    return follow(user.result(), kind);
  if (const auto store = user.as<StoreOp>()) {
    if (kind == Slot)
      return store.value() == value ? Need::Anything : Need::Nothing;
    return store.address() == value ? Need::Anything : followSlot(store.address());
  }

  if (kind == Slot) {
    if (user.is<LoadOp>())
      return holdsPointer(user.result().type()) ? follow(user.result(), Address) : Need::Nothing;
    const Value source = bulkSource(user);
    if (!source)
      return Need::Anything;
    return source == value ? followSlot(bulkDestination(user)) : Need::Nothing;
  }

  if (user.is<ExtractValueOp>() && !holdsPointer(user.result().type()))
    return Need::Nothing;
  if (user.is<InsertValueOp>() || user.is<ExtractValueOp>() || user.is<PtrToIntOp>())
    return follow(user.result(), Address);
  // A test for null needs no data, because unmapped data keeps its non-null host address.
  return user.as<ICmpOp>().rhs().integer() == 0 ? Need::Nothing : Need::Anything;
}

Tracer::Need Tracer::visitClauses(Op construct, Value value) const {
  int64_t otherUses = 0;
  construct.forEachOperand([&](Value operand) { otherUses += operand == value ? 1 : 0; });
  Need need = Need::Nothing;
  const PrivateClause clause(construct);
  for (const auto [name, variable] : llvm::zip(clause.privateSyms(), clause.privateVars())) {
    if (variable != value)
      continue;
    --otherUses;
    const auto recipe = module.lookup(name).as<PrivateOp>();
    // The copy of a pointer leads to the same data.
    if (!recipe || (recipe.firstprivate() && !recipe.init().empty() && recipe.dealloc().empty()))
      return Need::Anything;
    need = std::max(need, ignoresOriginal(recipe) ? Need::Nothing : Need::Reading);
  }
  return otherUses > 0 ? Need::Anything : need;
}

} // namespace

bool ignoresOriginal(PrivateOp recipe) {
  // Cloning reads the original, to allocate the same components in the copy.
  const auto clones = [](Op op) {
    return op.as<CallOp>().callee().symbol().str().contains("Clone");
  };
  return !recipe.firstprivate() && !anyOpIn(recipe, clones);
}

void dropCopyBack(Builder &builder, MapInfoOp map) {
  edit(builder, map, [](auto &fields) {
    fields.mapType = MapType(uint32_t(fields.mapType) & ~uint32_t(MapType::From));
  });
}

void mapNothing(Builder &builder, MapInfoOp map) {
  insertBefore(builder, map);
  MapInfoOperands fields = map.operands();
  // A polymorphic map keeps its type, which tells the lowering to translate the dynamic type.
  if (!hasDynamicType(map))
    fields.type = builder.module().integerType(8);
  fields.mapType = fields.mapType & MapType::Implicit;
  fields.bounds = {builder.createMapBounds(builder.i64(0), builder.i64(-1))};
  fields.mapper = {};
  builder.update(map, fields.state());
}

void unmapPrivatized(Builder &builder, TargetOp target) {
  Users users;
  bool hasPrivates = false;
  target.walk([&](Op op) {
    hasPrivates |= op != target && op.has(Trait::Construct);
    op.forEachOperand([&](Value operand) {
      if (!operand.constant())
        users[operand].push_back(op);
    });
  });
  if (!hasPrivates)
    return;

  for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments())) {
    const MapInfoOp map = mapOf(handle);
    const bool isDescriptor = has(map.mapType(), MapType::IsDescriptor);
    const MapInfoOp data = isDescriptor ? mapOf(map.members()[0]) : map;
    // Skip the maps of members, which have no label or one that ends in `.implicit_map`.
    const StringRef name = map.label().str();
    if (name.empty() || name.ends_with(".implicit_map") || map.byCopy() ||
        map.members().size() != (isDescriptor ? 1 : 0) || !has(data.mapType(), MapType::Implicit))
      continue;
    // The index of a `loop` looks unused until its final value is stored: see LoopIndices.cpp.
    if (map.type().is(Type::Integer) && map.bounds().empty())
      continue;
    const Tracer::Need need = Tracer(builder.module(), users).trace(argument, isDescriptor);
    if (need == Tracer::Need::Nothing)
      mapNothing(builder, data);
    else if (need == Tracer::Need::Reading)
      dropCopyBack(builder, data);
  }
}

} // namespace davit::importer
