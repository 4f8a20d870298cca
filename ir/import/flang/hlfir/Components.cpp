// To map a component of a record that has a descriptor, as a polymorphic or allocatable one has,
// flang maps the whole record in the same directions. So `target update from(this%u)` overwrites
// what the host has in the other components, and `target map(from: this%u)` leaves them undefined.
// Only the directive tells whether the record itself was listed too.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// A construct's map of such a record, and that of the descriptor, which has the record's name.
struct HeldRecord {
  const FirOp *construct, *descriptor, *record;
};

/// Whether the record's map could change what the other components hold.
bool mayOverwrite(const FirOp &construct, const FirOp &record) {
  const StringRef type = record.property("map_type");
  if (construct.name == "omp.target_update")
    return true;
  if (!type.contains("from") || type.contains("implicit"))
    return false;
  // While a region runs that is not deferred, the host changes nothing.
  return construct.name != "omp.target" || construct.has("nowait") || !type.contains("to|");
}

std::vector<HeldRecord> findHeldRecords(const Hlfir &hlfir) {
  std::vector<HeldRecord> found;
  hlfir.walk([&](const FirOp &op) {
    if (op.name != "omp.map.info" || op.segment(MapSegment::Members).size() < 2 ||
        FirType(op.property("var_type")).box.empty())
      return;
    const FirOp *record = hlfir.definition(op.segment(MapSegment::Members)[0]);
    for (const FirUse use : hlfir.uses(op))
      if (use.user->name.starts_with("omp.target") && mayOverwrite(*use.user, *record))
        found.push_back({use.user, &op, record});
  });
  return found;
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

} // namespace

bool mayMoveWholeRecords(const Hlfir &hlfir) { return !findHeldRecords(hlfir).empty(); }

void moveOnlyComponents(Hlfir &hlfir, Prescanned &source) {
  for (const auto [construct, descriptor, record] : findHeldRecords(hlfir)) {
    const StringRef variable = descriptor->property("name").split('(').first;
    const auto directives = source.directivesAt(hlfir.place(*construct));
    if (directives.empty() || movesWhole(*directives[0], variable))
      continue;
    // Each map of an update must have a direction. On entry the record still goes whole, since
    // regions that use it unasked may read its other components.
    const StringRef type = record->property("map_type");
    const StringRef from = type.substr(type.find("from"), strlen("from"));
    if (construct->name == "omp.target_update")
      hlfir.replace(record->property("partial_map"), "true");
    else if (construct->name == "omp.target_exit_data")
      hlfir.replace(from, "storage");
    else
      hlfir.replace(from, construct->name == "omp.target" && !construct->has("nowait") ? "to|from"
                                                                                       : "to");
  }
}

} // namespace davit::hlfir
