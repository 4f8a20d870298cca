// The implicit map of a record must include its allocatable components. Unless an earlier clause
// has made flang write a mapper for the type, it maps only those that the region names in a single
// record. In an array of records, or in a record that is passed to a procedure, they keep the
// host's addresses.
//
// Such a map gets a mapper here. It is marked `attach_auto`, so a record that is on the device
// already stays as the program has arranged it, and costs nothing for each element.
//
// The original of a private copy on `target` does not bring its components either. A GPU cannot
// read them from the host, and a map of the original would find stale values if that is mapped
// already. So the host makes a copy, which is mapped with the same mappers.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/StringSet.h>

namespace davit::hlfir {
namespace {

/// Whether code may follow an allocatable component of the records that the value stands for.
/// `areNamedOnesMapped` says that flang has already mapped the components that the region names.
bool followsComponents(const Hlfir &hlfir, FirValue records, bool areNamedOnesMapped) {
  return llvm::any_of(hlfir.uses(records), [&](FirUse use) {
    const FirOp &user = *use.user;
    if (!user.is({"hlfir.declare", "hlfir.designate", "fir.load", "fir.box_addr", "fir.embox",
                  "fir.rebox"}))
      return !user.name.starts_with("omp.") && !user.is({"fir.box_dims", "fir.is_present"});
    return llvm::any_of(user.results, [&](FirValue result) {
      const FirType type(result.type);
      if (type.isAllocatable())
        return !areNamedOnesMapped;
      return type.holdsAllocatables() && followsComponents(hlfir, result, areNamedOnesMapped);
    });
  });
}

/// Writes a mapper for each record type, once.
class Mappers {
public:
  explicit Mappers(Hlfir &hlfir) : hlfir(hlfir) {}

  /// The `mapper_id` property for elements of the type, with a comma before it; empty if they need
  /// no mapper.
  std::string propertyFor(const FirType &type, const FirOp &user);

private:
  void write(StringRef symbol, StringRef record, const FirOp &user);

  Hlfir &hlfir;
  llvm::StringSet<> started;
};

std::string Mappers::propertyFor(const FirType &type, const FirOp &user) {
  const std::string symbol = ("davit.mapper." + type.recordName()).str();
  // Within itself, a recursive type is spelled by its name alone.
  if (!started.contains(symbol)) {
    if (!type.holdsAllocatables())
      return "";
    started.insert(symbol);
    write(symbol, type.element, user);
  }
  return ", mapper_id = @" + symbol;
}

void Mappers::write(StringRef symbol, StringRef record, const FirOp &user) {
  // The mappers of the components come first, since ops are written one after the other.
  const llvm::SmallVector<StringRef> components = FirType(record).components();
  std::vector<std::string> inner;
  for (const StringRef component : components)
    inner.push_back(FirType(component).isPointer() ? "" : propertyFor(FirType(component), user));

  FirBuilder builder = FirBuilder::atTop(hlfir, user);
  builder.declareMapper(symbol, record, [&](FirValue element) {
    llvm::SmallVector<FirValue> members;
    std::vector<std::string> paths;
    for (const auto [number, component] : llvm::enumerate(components)) {
      const FirType type(component);
      if (!type.isAllocatable() && inner[number].empty())
        continue;
      const FirValue address = builder.component(element, number, component);
      paths.push_back("[" + std::to_string(number) + "]");
      members.push_back(
          builder.map(address, {}, {}, component, type.isAllocatable() ? "" : inner[number]));
      if (!type.isAllocatable())
        continue;
      paths.push_back("[" + std::to_string(number) + ", 0]");
      members.push_back(builder.mapData(address, inner[number]));
    }
    members.insert(
        members.begin(),
        builder.map(element, {}, members, record,
                    members.empty() ? "" : ", members_index = [" + llvm::join(paths, ", ") + "]"));
    builder.create("omp.declare_mapper.info", members);
  });
}

/// Replaces `map`, by which flang passes the original of a private copy.
void mapCopyOfOriginal(Hlfir &hlfir, Mappers &mappers, const FirOp &target, const FirOp &map) {
  const FirValue original = map.operands[0];
  const FirType type(original.type);
  const std::string mapper = mappers.propertyFor(type, target);
  const auto replace = [&](FirValue old, FirValue handle) {
    for (const FirUse use : hlfir.uses(old))
      if (use.user == &target)
        hlfir.replace(use, handle);
  };
  // With a name, the importer does not turn the map into one by copy.
  constexpr StringRef name = R"(, name = "private")";
  const StringRef held = map.property("var_type");

  FirBuilder before = FirBuilder::before(hlfir, target), after = FirBuilder::after(hlfir, target);
  const FirValue copy = before.spill(before.create("fir.load", original, held));
  if (type.box.empty()) {
    before.assignNew(original, copy);
    replace(map.results[0], before.map(copy, {}, {}, held, mapper + name, "to"));
    return freeAllComponents(hlfir, after, copy);
  }
  before.allocateLike(original, copy);
  before.assignToAllocated(original, copy);
  const FirValue data = before.mapData(copy, mapper + name, "to");
  replace(map.segment(MapMembers)[0], data);
  replace(map.results[0],
          before.map(copy, {}, data, held, ", members_index = [[0]]" + name, "always|to"));
  freeAllComponents(hlfir, after, copy);
  after.freeAllocated(copy);
}

void mapCopiesOfOriginals(Hlfir &hlfir, Mappers &mappers, const FirOp &target) {
  const llvm::ArrayRef<FirValue> maps = target.segment(TargetMaps);
  for (const auto [symbol, index] : llvm::zip(target.elements("private_syms"),
                                              target.properties.peek("private_maps").integers())) {
    const FirOp &recipe = *hlfir.lookup(symbol.symbol());
    if (size_t(index) < maps.size() && readsComponents(recipe) &&
        !FirType(recipe.property("type")).isPolymorphic())
      mapCopyOfOriginal(hlfir, mappers, target, *hlfir.definition(maps[index]));
  }
}

} // namespace

void mapAllocatableComponents(Hlfir &hlfir, bool isForGpu) {
  Mappers mappers(hlfir);
  for (const FirOp &target : hlfir.opsNamed("omp.target")) {
    if (isForGpu && !target.has("nowait"))
      mapCopiesOfOriginals(hlfir, mappers, target);
    for (const auto [handle, argument] :
         llvm::zip_equal(target.segment(TargetMaps), mapArguments(target))) {
      const FirOp *map = hlfir.definition(handle);
      const FirType variable(map->property("var_type"));
      llvm::ArrayRef<FirValue> members = map->segment(MapMembers);
      // flang itself gives a mapper to an allocatable or a pointer.
      if (!variable.holdsAllocatables() || variable.isAllocatable() || variable.isPointer() ||
          (!variable.box.empty() && members.empty()))
        continue;
      if (!variable.box.empty())
        map = hlfir.definition(members.consume_front());
      const StringRef type = map->property("map_type");
      if (type.contains("implicit") && !map->has("mapper_id") &&
          map->property("map_capture_type").contains("ByRef") &&
          followsComponents(hlfir, argument, !members.empty()))
        hlfir.replace(type.take_back(), "|attach_auto>" + mappers.propertyFor(variable, target));
    }
  }
}

} // namespace davit::hlfir
