// flang drops the mappers that a program has declared, so the data of a record's components would
// stay where it is. It does so in `target update`, and for an array of assumed shape in
// `target enter data` and `target exit data`.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

constexpr StringRef defaultMapper = "_omp_default_mapper";

/// The program's own mappers. flang makes others, whose maps are implicit.
llvm::SmallVector<const FirOp *> declaredMappers(const Hlfir &hlfir) {
  llvm::SmallVector<const FirOp *> mappers;
  for (const FirOp &op : hlfir.opsNamed("omp.declare_mapper"))
    if (llvm::any_of(op.regions[0].ops, [](const FirOp *map) {
          return map->name == "omp.map.info" && !map->property("map_type").contains("implicit");
        }))
      mappers.push_back(&op);
  return mappers;
}

bool isDefault(const FirOp &mapper) { return mapper.property("sym_name").ends_with(defaultMapper); }

/// How near to the function a mapper is declared; 0 if that is in another procedure. Its symbol is
/// `_QQ`, its scope, and the name of its type. In a scope, `M` starts a module and `F` a procedure.
size_t nearness(const FirOp &mapper, const FirOp &function) {
  const StringRef typeName = mapper.property("type").split('{').first.rsplit('T').second;
  const StringRef scope =
      mapper.property("sym_name").drop_back(typeName.size() + defaultMapper.size()).substr(3);
  const StringRef symbol = function.property("sym_name");
  std::string own = symbol == "_QQmain" ? "F" : symbol.substr(2).str();
  llvm::replace(own, 'P', 'F');
  if (StringRef(own + "F").starts_with((scope + "F").str()))
    return 2 + scope.size();
  return scope.contains('F') ? 0 : 1;
}

/// Whether the map is only the parent of components that the update names, and so needs no mapper.
bool leadsToComponents(const Hlfir &hlfir, const FirOp &map) {
  return !map.segment(MapMembers).empty() || llvm::any_of(hlfir.uses(map), [](FirUse use) {
    const FirOp &record = *use.user;
    if (record.name != "omp.map.info")
      return false;
    const auto paths = record.elements("members_index");
    const auto own =
        paths[&record.operands[use.index] - record.segment(MapMembers).begin()].integers();
    return llvm::any_of(paths, [&](importer::Attr path) {
      const auto other = path.integers();
      return other.size() > own.size() && llvm::ArrayRef(other).take_front(own.size()).equals(own);
    });
  });
}

void addMapper(Hlfir &hlfir, const FirOp &map, llvm::ArrayRef<const FirOp *> mappers) {
  const FirType type(map.property("var_type"));
  if (!type.box.empty() || map.has("mapper_id") || leadsToComponents(hlfir, map))
    return;
  const FirOp &function = *map.enclosing({"func.func"});
  const auto fit = [&](const FirOp *mapper) {
    return isDefault(*mapper) && mapper->property("type") == type.element
               ? nearness(*mapper, function)
               : 0;
  };
  const FirOp *best =
      *llvm::max_element(mappers, [&](auto *a, auto *b) { return fit(a) < fit(b); });
  if (fit(best) > 0)
    hlfir.replace(map.property("map_type").take_back(0),
                  ", mapper_id = @" + best->property("sym_name"));
}

/// Wraps the directive in `associate (name => name)`. flang keeps the mapper of an associate name.
void associate(Directive &directive, StringRef name, const FirOp &mapper) {
  const auto namesMapper = [](StringRef clause) { return clause.contains_insensitive("mapper"); };
  if (!isDefault(mapper) && llvm::none_of(directive.arguments("map"), namesMapper))
    return;
  directive.before.push_back(("associate (" + name + " => " + name + ")").str());
  directive.after.emplace_back("end associate");
}

} // namespace

void associateMappedItems(Hlfir &hlfir, LazySource source) {
  const llvm::SmallVector<const FirOp *> mappers = declaredMappers(hlfir);
  for (const FirOp &map : hlfir.opsNamed("omp.map.info")) {
    // The map of an array of assumed shape takes the data pointer that is loaded from its
    // descriptor.
    const FirOp *load = hlfir.definition(map.operands[0], "fir.load");
    if (!load || map.has("mapper_id") || !load->operands[0].type.starts_with("!fir.llvm_ptr<"))
      continue;
    for (const FirUse use : hlfir.uses(map))
      for (const FirOp *mapper : mappers)
        if (use.user->is({"omp.target_enter_data", "omp.target_exit_data"}) &&
            mapper->property("type") == map.property("var_type"))
          for (Directive *directive : source().directivesAt(hlfir.place(*use.user)))
            associate(*directive, map.property("name").split('(').first, *mapper);
  }
}

void addMappersToUpdates(Hlfir &hlfir) {
  const llvm::SmallVector<const FirOp *> mappers = declaredMappers(hlfir);
  const auto isUpdate = [](FirUse use) { return use.user->name == "omp.target_update"; };
  for (const FirOp &map : hlfir.opsNamed("omp.map.info"))
    if (!mappers.empty() && llvm::any_of(hlfir.uses(map), isUpdate))
      addMapper(hlfir, map, mappers);
}

} // namespace davit::hlfir
