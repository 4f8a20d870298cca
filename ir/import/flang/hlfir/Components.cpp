// To map a component of a record that has a descriptor, as a polymorphic or allocatable one has,
// flang maps the whole record in the same directions. So `target update from(this%u)` overwrites
// what the host has in the other components, and `target map(from: this%u)` leaves them undefined.
// Only the directive tells whether the record itself was listed too.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// Whether the record's map could change what the other components hold.
bool mayOverwrite(const FirOp &construct, const FirOp &record) {
  const StringRef type = record.property("map_type");
  if (construct.name == "omp.target_update")
    return true;
  if (!type.contains("from") || type.contains("implicit"))
    return false;
  // `tofrom` on a region without `nowait` is harmless: the host changes nothing while it runs.
  return construct.name != "omp.target" || construct.has("nowait") || !type.contains("to|");
}

/// Whether the arguments of a clause list the variable, or a section of it.
bool listsWhole(StringRef arguments, StringRef variable) {
  return llvm::any_of(splitList(listOf(arguments)), [&](StringRef item) {
    return splitList(item, '%').size() == 1 && variableOf(item).equals_insensitive(variable);
  });
}

/// Whether the arguments of `map` copy nothing to the host.
bool copiesNothingBack(StringRef arguments) {
  const llvm::SmallVector<StringRef> halves = splitList(arguments, ':');
  return halves.size() > 1 && llvm::any_of(splitList(halves[0]), [](StringRef word) {
           return llvm::is_contained({"to", "alloc", "release", "delete"}, word.lower());
         });
}

/// Whether the directive updates the whole variable, or maps it `from`.
bool movesWhole(const Directive &directive, StringRef variable) {
  for (const StringRef clause : {"to", "from", "map"})
    for (const StringRef arguments : directive.arguments(clause))
      if (listsWhole(arguments, variable) && !copiesNothingBack(arguments))
        return true;
  return false;
}

void keepOtherComponents(Hlfir &hlfir, const FirOp &construct, const FirOp &record) {
  // Each map of an update must have a direction, so that one becomes partial instead. On entry the
  // record is still copied whole, since a region that maps it implicitly may read any component.
  const StringRef type = record.property("map_type");
  const StringRef from = type.substr(type.find("from"), strlen("from"));
  if (construct.name == "omp.target_update")
    hlfir.replace(record.property("partial_map"), "true");
  else if (construct.name == "omp.target_exit_data")
    hlfir.replace(from, "storage");
  else
    hlfir.replace(from,
                  construct.name == "omp.target" && !construct.has("nowait") ? "to|from" : "to");
}

} // namespace

void moveOnlyComponents(Hlfir &hlfir, LazySource source) {
  for (const FirOp &descriptor : hlfir.opsNamed("omp.map.info")) {
    // The first member is the record, and the others are its components.
    const llvm::ArrayRef<FirValue> members = descriptor.segment(MapMembers);
    if (members.size() < 2 || FirType(descriptor.property("var_type")).box.empty())
      continue;
    const FirOp &record = *hlfir.definition(members[0]);
    for (const FirUse use : hlfir.uses(descriptor)) {
      if (!use.user->name.starts_with("omp.target") || !mayOverwrite(*use.user, record))
        continue;
      const auto directives = source().directivesAt(hlfir.place(*use.user));
      if (!directives.empty() &&
          !movesWhole(*directives[0], descriptor.property("name").split('(').first))
        keepOtherComponents(hlfir, *use.user, record);
    }
  }
}

} // namespace davit::hlfir
