// flang refuses a variable that one `target` both maps and makes private or shared. But it also
// counts the clauses of earlier and outer constructs. So the region is put in a `block` that
// declares the variable `asynchronous`, which makes flang treat it as a different variable.

#include "ir/import/flang/hlfir/Mends.h"

#include <set>

namespace davit::hlfir {
namespace {

/// Puts a `block` around the region that `from` starts with, if it needs one and has an end.
bool enclose(llvm::MutableArrayRef<Directive> from, StringRef refusal) {
  Directive &start = from.front();
  std::set<std::string> names;
  for (const StringRef item : start.items({"private", "map"}))
    if (const std::string name = variableOf(item).lower();
        refusal.contains("Variable '" + name + "' may not appear on both"))
      names.insert(name);
  const auto isEnd = [](const Directive &directive) {
    return llvm::is_contained({"endtarget", "endtargetnowait"}, directive.head());
  };
  Directive *end = std::find_if(from.begin() + 1, from.end(), [&](const Directive &directive) {
    return isEnd(directive) || directive.isTargetRegion();
  });
  if (names.empty() || end == from.end() || !isEnd(*end))
    return false;
  llvm::append_values(start.before, "block", "asynchronous :: " + llvm::join(names, ", "));
  end->after.emplace_back("end block");
  return true;
}

} // namespace

bool hideOtherClauses(Prescanned &source, StringRef refusal) {
  bool hasHidden = false;
  for (const auto [index, directive] : llvm::enumerate(source.directives()))
    if (directive.isTargetRegion())
      hasHidden |= enclose(source.directives().drop_front(index), refusal);
  return hasHidden;
}

} // namespace davit::hlfir
