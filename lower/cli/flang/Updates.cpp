// In `target update`, flang refuses a section with a stride, and a component that lies behind an
// allocatable or pointer component. It takes either under an associate name.
//
// It also ignores the default mapper that the program has declared for a record, so the data of the
// record's components would stay where it is.

#include "lower/cli/flang/Mends.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

constexpr StringRef defaultMapper = "_omp_default_mapper";

bool mayBeRefused(StringRef item) {
  const llvm::SmallVector<StringRef> parts = splitList(item, '%');
  const auto hasStride = [](StringRef part) {
    return llvm::any_of(splitList(part.split('(').second.rsplit(')').first),
                        [](StringRef subscript) { return splitList(subscript, ':').size() > 2; });
  };
  return parts.size() > 2 || llvm::any_of(parts, hasStride);
}

/// The default mappers of the program's own. flang makes others, whose maps are implicit.
llvm::SmallVector<const FirOp *> declaredMappers(const Hlfir &hlfir) {
  llvm::SmallVector<const FirOp *> mappers;
  for (const FirOp *op : hlfir.topLevelOps())
    if (op->name == "omp.declare_mapper" && op->property("sym_name").ends_with(defaultMapper) &&
        llvm::any_of(op->regions[0].ops, [](const FirOp *map) {
          return map->name == "omp.map.info" && !map->property("map_type").contains("implicit");
        }))
      mappers.push_back(op);
  return mappers;
}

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

/// Whether the map only leads to components that the update names.
bool leadsToComponents(const Hlfir &hlfir, const FirOp &map) {
  return !map.segment(MapSegment::Members).empty() || llvm::any_of(hlfir.uses(map), [](FirUse use) {
    const FirOp &record = *use.user;
    if (record.name != "omp.map.info")
      return false;
    const auto paths = record.properties.peek("members_index").elements();
    const auto own =
        paths[&record.operands[use.index] - record.segment(MapSegment::Members).begin()].integers();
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
    return mapper->property("type") == type.element ? nearness(*mapper, function) : 0;
  };
  const FirOp *best =
      *llvm::max_element(mappers, [&](auto *a, auto *b) { return fit(a) < fit(b); });
  if (fit(best) > 0)
    hlfir.replace(map.property("map_type").take_back(0),
                  ", mapper_id = @" + best->property("sym_name"));
}

} // namespace

void addMappersToUpdates(Hlfir &hlfir) {
  const llvm::SmallVector<const FirOp *> mappers = declaredMappers(hlfir);
  if (mappers.empty())
    return;
  const auto isUpdate = [](FirUse use) { return use.user->name == "omp.target_update"; };
  hlfir.walk([&](const FirOp &op) {
    if (op.name == "omp.map.info" && llvm::any_of(hlfir.uses(op), isUpdate))
      addMapper(hlfir, op, mappers);
  });
}

void associateUpdatedItems(Prescanned &source) {
  for (Directive &directive : source.directives()) {
    if (!StringRef(directive.head()).starts_with("targetupdate"))
      continue;
    std::vector<std::string> associations;
    const auto rename = [&](StringRef clause) {
      const llvm::SmallVector<StringRef> halves = splitList(clause, ':');
      if (halves.empty())
        return clause.str();
      const StringRef list = halves.back();
      std::vector<std::string> items;
      for (const StringRef item : splitList(list)) {
        const std::string name = "davit_updated_" + std::to_string(associations.size());
        items.push_back(mayBeRefused(item) ? name : item.str());
        if (mayBeRefused(item))
          associations.push_back(name + " => " + item.str());
      }
      return std::string(clause.begin(), list.begin()) + llvm::join(items, ", ");
    };
    directive.rewrite("to", rename);
    directive.rewrite("from", rename);
    if (associations.empty())
      continue;
    directive.before = {"associate (" + llvm::join(associations, ", ") + ")"};
    directive.after = {"end associate"};
  }
}

} // namespace davit::cli
