// flang makes invalid code if a directive maps a component of a polymorphic record and then the
// record, as `map(delete: this%u, this)` does. The order of maps means nothing in OpenMP.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// The items of a `map` clause, each with the clause's modifiers. Empty for `defaultmap`.
std::vector<std::string> mapsIn(const Directive &directive, StringRef clause) {
  const StringRef before(directive.text.data(), clause.begin() - directive.text.data());
  std::vector<std::string> maps;
  if (!before.rtrim("( ").ends_with_insensitive("defaultmap"))
    for (const StringRef item : splitList(listOf(clause)))
      maps.push_back(std::string(clause.begin(), listOf(clause).begin()) + item.str());
  return maps;
}

bool isWhole(StringRef map) { return splitList(listOf(map), '%').size() == 1; }

} // namespace

void mapRecordsFirst(Prescanned &source, StringRef refusal) {
  if (!refusal.contains("does not dominate this use"))
    return;
  for (Directive &directive : source.directives()) {
    std::vector<std::string> maps, components;
    for (const StringRef clause : directive.arguments("map"))
      for (const std::string &map : mapsIn(directive, clause))
        (isWhole(map) ? maps : components).push_back(map);
    if (maps.empty() || components.empty())
      continue;
    llvm::append_range(maps, components);

    // Each clause is replaced by as many one-item clauses as it had items.
    llvm::ArrayRef<std::string> rest = maps;
    directive.rewrite("map", [&](StringRef clause) {
      const llvm::ArrayRef<std::string> own = rest.take_front(mapsIn(directive, clause).size());
      rest = rest.drop_front(own.size());
      return own.empty() ? clause.str() : llvm::join(own, ") map(");
    });
  }
}

} // namespace davit::hlfir
