// The descriptor's own map type depends on what the user of the map does, and one map may have
// users of several kinds. So a map with a descriptor in it is rebuilt once for each kind, in its
// old place, and then erased.

#include "lower/prepare/FinalizeMaps.h"

#include "ir/PassRunner.h"
#include "ir/Queries.h"

#include <davit/Builder.h>

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

/// What a clause does with its maps.
enum class Use : unsigned { Enter, Exit, Update, DeviceAddress };

Use useOf(Op user, const FieldInfo &field) {
  if (user.is<TargetExitDataOp>())
    return Use::Exit;
  if (user.is<TargetUpdateOp>())
    return Use::Update;
  return field.name == "hasDeviceAddr" ? Use::DeviceAddress : Use::Enter;
}

/// The descriptor goes to the device each time, because its bounds may have changed while it was
/// present, and never comes back. It need not be `present`: it is often a temporary.
MapType descriptorType(MapType data, Use use) {
  if (use == Use::Enter)
    return MapType::To | MapType::Always | (data & (MapType::Implicit | MapType::Hold));
  return use == Use::Exit ? data & MapType::Delete : MapType::None;
}

/// Finalizes the maps of one top-level op.
class Finalizer {
public:
  Finalizer(Module &module, Diagnostics &diagnostics) : builder(module), diagnostics(diagnostics) {}
  void run(Op topLevel, llvm::function_ref<void(MapInfoOp)> onVisit);

private:
  struct Shape {
    bool hasDescriptor = false;
    unsigned depth = 0;
  };
  struct Rebuilt {
    Value map;
    /// The map of the descriptor's data, if the map is a descriptor's and the use needs one.
    Value data{};
  };

  Shape shapeOf(MapInfoOp map, unsigned level = 0);
  void fixUp(Op user);
  Rebuilt rebuild(MapInfoOp map, Use use);
  Value splitOffData(MapInfoOperands &map, Use use);

  Builder builder;
  Diagnostics &diagnostics;
  llvm::DenseMap<Op, Shape> shapes;
  llvm::DenseMap<std::pair<Op, Use>, Rebuilt> rebuilt;
  llvm::DenseSet<Op> replaced;
};

void Finalizer::run(Op topLevel, llvm::function_ref<void(MapInfoOp)> onVisit) {
  llvm::SmallVector<MapInfoOp> maps;
  llvm::SmallVector<Op> users;
  topLevel.walk([&](Op op) {
    if (const MapInfoOp map = op.as<MapInfoOp>())
      maps.push_back(map);
    else if (op.has(Trait::Construct) || op.is<DeclareMapperInfoOp>())
      users.push_back(op);
  });

  llvm::SmallVector<MapInfoOp> unfinished;
  for (const MapInfoOp map : maps) {
    if (onVisit)
      onVisit(map);
    const Shape shape = shapeOf(map);
    if (shape.depth > maxMemberDepth)
      return diagnostics.error(map.location(), "the members of this map nest more than " +
                                                   llvm::Twine(maxMemberDepth) + " deep");
    if (shape.hasDescriptor)
      unfinished.push_back(map);
  }
  if (unfinished.empty())
    return;

  for (const Op user : users)
    fixUp(user);
  for (const MapInfoOp map : llvm::reverse(unfinished))
    if (!replaced.contains(map))
      rebuild(map, Use::Enter);
  for (const MapInfoOp map : unfinished)
    builder.erase(map);
}

Finalizer::Shape Finalizer::shapeOf(MapInfoOp map, unsigned level) {
  if (const auto known = shapes.find(map); known != shapes.end())
    return known->second;
  if (level > maxMemberDepth)
    return {.depth = maxMemberDepth};
  Shape shape{.hasDescriptor = bool(map.dataPath()), .depth = map.dataPath() ? 1U : 0U};
  for (const Value member : map.members()) {
    const Shape inner = shapeOf(mapOf(member), level + 1);
    shape.hasDescriptor |= inner.hasDescriptor;
    shape.depth = std::max(shape.depth, inner.depth + 1);
  }
  return shapes[map] = shape;
}

/// Replaces the user's maps, and appends the map of each descriptor's data, with a region argument.
/// A member's data is not appended, since its map type may be one that the user does not allow.
void Finalizer::fixUp(Op user) {
  for (const auto [number, field] : llvm::enumerate(user.info().fields)) {
    if (field.type.opaque != "omp.map")
      continue;
    llvm::SmallVector<Value> maps;
    llvm::SmallSetVector<Value, 4> data;
    for (const Value handle : user.list<Value>(number)) {
      const Rebuilt map = rebuild(mapOf(handle), useOf(user, field));
      maps.push_back(map.map);
      if (map.data)
        data.insert(map.data);
    }
    if (llvm::equal(maps, user.list<Value>(number)))
      continue;

    if (field.binds.kind != TypeRule::None) {
      const Block entry = user.region(0).entry();
      const List<Value> arguments = entry.arguments();
      const Value last = user.boundArguments(number)[maps.size() - 1];
      const size_t end = std::distance(arguments.begin(), llvm::find(arguments, last)) + 1;
      for (size_t i = 0; i < data.size(); ++i)
        builder.insertArgument(entry, end, builder.module().pointerType());
    }
    OpState state(user);
    state.clear(number);
    state.addAll(number, maps);
    state.addAll(number, data);
    builder.update(user, state);
  }
}

Finalizer::Rebuilt Finalizer::rebuild(MapInfoOp map, Use use) {
  if (!shapes.lookup(map).hasDescriptor)
    return {map.result()};
  if (const auto known = rebuilt.find({map, use}); known != rebuilt.end())
    return known->second;

  Rebuilt result;
  MapInfoOperands operands = map.operands();
  for (Value &member : operands.members)
    member = rebuild(mapOf(member), use).map;
  builder.setInsertionPointBefore(map);
  builder.setLocation(map.location());
  if (operands.dataPath)
    result.data = splitOffData(operands, use);
  result.map = builder.createMapInfo(operands);
  if (replaced.insert(map).second)
    builder.setName(result.map, map.result().name());
  return rebuilt[{map, use}] = result;
}

/// Makes `map` the descriptor's, and returns the map of its data if the use needs one.
Value Finalizer::splitOffData(MapInfoOperands &map, Use use) {
  MapInfoOperands data = map;
  map.dataPath = {};
  map.elementType = {};
  map.bounds.clear();
  map.mapper = {};
  map.byCopy = data.byCopy || has(data.mapType, copyingTypes);
  map.mapType = descriptorType(data.mapType, use);
  // A descriptor that has members of its own is mapped as an ordinary record.
  if (use != Use::DeviceAddress && map.members.empty() && !map.byCopy)
    map.mapType = map.mapType | MapType::IsDescriptor;
  else
    map.partial = false;
  data.partial = false;
  if (use == Use::DeviceAddress) {
    // The pointer in it is a device address already, so a copy of the descriptor is all it takes.
    map.byCopy = true;
    map.members.clear();
    map.memberPaths.clear();
    return {};
  }

  llvm::SmallVector<Value> indices{builder.i32(0)};
  for (const int64_t index : data.dataPath.indices())
    indices.push_back(builder.i32(int32_t(index)));
  map.memberPaths.push_back(data.dataPath);
  data.pointerAddress = builder.createGep(data.type, data.variable, indices);
  data.type = std::exchange(data.elementType, {});
  data.dataPath = {};
  data.members.clear();
  data.memberPaths.clear();
  return map.members.emplace_back(builder.createMapInfo(data));
}

} // namespace

Diagnostics finalizeMaps(Module &module, unsigned threads,
                         llvm::function_ref<void(MapInfoOp)> onVisit) {
  return runOnTopLevelOps(module, threads, [&](Op topLevel, Diagnostics &diagnostics) {
    Finalizer(module, diagnostics).run(topLevel, onVisit);
  });
}

} // namespace davit
