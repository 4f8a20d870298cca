// What OpenMP demands of maps, mappers and the constructs that take them.

#include "ir/Queries.h"
#include "ir/verify/OpCheck.h"

namespace davit::verifier {
namespace {

/// Reports the op, with `problem` after its name, for each map that `isForbidden`.
void forbidMaps(OpCheck &check, List<Value> maps, const llvm::Twine &problem,
                llvm::function_ref<bool(MapInfoOp)> isForbidden) {
  for (const Value handle : maps) {
    if (!mapOf(handle) || !isForbidden(mapOf(handle)))
      continue;
    check.error(check.name() + problem);
    check.note(mapOf(handle), "the map is here");
  }
}

void forbidMapType(OpCheck &check, List<Value> maps, MapType forbidden, llvm::StringRef spelling) {
  forbidMaps(check, maps, " cannot take a map of type '" + spelling + "'",
             [&](MapInfoOp map) { return has(map.mapType(), forbidden); });
}

void forbidCopies(OpCheck &check, List<Value> maps) {
  forbidMaps(check, maps, " cannot take a map by copy; only 'omp.target' can", isCopied);
}

void checkMotion(OpCheck &check) {
  const Op op = check.op;
  const List<Value> maps = MapClause(op).maps();
  if (maps.empty() && !UseDeviceAddrClause(op) && !UseDevicePtrClause(op))
    check.error(check.name() + " needs something to map");
  forbidCopies(check, maps);
  if (op.is<TargetExitDataOp>())
    return forbidMapType(check, maps, MapType::To, "to");
  forbidMapType(check, maps, MapType::Delete, "delete");
  if (op.is<TargetEnterDataOp>())
    forbidMapType(check, maps, MapType::From, "from");
  if (op.is<TargetUpdateOp>())
    forbidMaps(check, maps, " copies either 'to' or 'from'", [](MapInfoOp map) {
      return map.members().empty() && !has(map.mapType(), MapType::IsDescriptor) &&
             has(map.mapType(), MapType::To) == has(map.mapType(), MapType::From);
    });
}

void checkTarget(OpCheck &check, TargetOp target) {
  forbidMapType(check, target.maps(), MapType::Delete, "delete");
  for (const List<Value> maps : {target.maps(), target.hasDeviceAddr()})
    forbidMapType(check, maps, MapType::ReturnParam, "return_param");
  const List<int64_t> indices = target.privateMaps();
  const auto isMap = [&](int64_t index) {
    return index >= -1 && index < int64_t(target.maps().size());
  };
  check.require(indices.empty() ||
                    (indices.size() == target.privateVars().size() && llvm::all_of(indices, isMap)),
                "'private_maps' needs the number of a map, or -1, for each private variable");
}

/// Whether each member is the data of one of the variable's own pointers, and is copied too.
bool copiesOnlyPointees(MapInfoOp map) {
  return llvm::all_of(llvm::zip(map.members(), map.memberPaths()), [&](auto member) {
    const auto data = std::get<0>(member).definingOp().template as<MapInfoOp>();
    return data.pointerAddress() && isCopied(data) && data.members().empty() &&
           (map.type().is(Type::Pointer) ||
            map.type().member(std::get<1>(member)).is(Type::Pointer));
  });
}

void checkMap(OpCheck &check, MapInfoOp map) {
  if (map.dataPath() && !map.type().member(map.dataPath()).is(Type::Pointer))
    check.error("the path of 'descriptor' must lead to a pointer in " + map.type().str());
  check.require(!map.dataPath() || !map.pointerAddress(),
                "a map cannot have both 'descriptor' and 'pointee'");
  check.require(!isCopied(map) ||
                    (!map.mapper() && copiesOnlyPointees(map) &&
                     (map.members().empty() || (map.bounds().empty() && !map.pointerAddress()))),
                "a map by copy is bit by bit, so it has no 'mapper', and its only 'members' are "
                "pointees by copy");
  check.require(!has(map.mapType(), MapType::Attach | MapType::RefPtr | MapType::RefPtee),
                "the map modifiers 'attach', 'ref_ptr' and 'ref_ptee' are not supported");
  check.require(!has(map.mapType(), MapType::IsDescriptor) ||
                    !(has(map.mapType(), MapType::From) || map.dataPath() || map.pointerAddress() ||
                      map.mapper() || !map.bounds().empty()),
                "'is_descriptor' goes with none of 'from', 'descriptor', 'pointee', 'bounds' and "
                "'mapper'; they belong to the map of its data");
  if (!isCopied(map))
    forbidCopies(check, map.members());
}

void checkMapper(OpCheck &check) {
  unsigned count = 0;
  check.op.walk([&](Op op) { count += op.is<DeclareMapperInfoOp>() ? 1 : 0; });
  check.require(count == 1, "a mapper has exactly one 'omp.declare_mapper.info'");
}

} // namespace

void checkTargetOp(OpCheck &check) {
  const Op op = check.op;
  switch (op.code()) {
  case OpCode::Target:
    return checkTarget(check, op.as<TargetOp>());
  case OpCode::TargetData:
  case OpCode::TargetEnterData:
  case OpCode::TargetExitData:
  case OpCode::TargetUpdate:
    return checkMotion(check);
  case OpCode::MapInfo:
    return checkMap(check, op.as<MapInfoOp>());
  case OpCode::DeclareMapper:
    return checkMapper(check);
  case OpCode::DeclareMapperInfo:
    forbidCopies(check, MapClause(op).maps());
    return check.require(op.parent().is<DeclareMapperOp>(),
                         "'omp.declare_mapper.info' must stand directly in a mapper");
  default:
    return;
  }
}

} // namespace davit::verifier
