// In `target update`, flang refuses a section with a stride, and a component that lies behind an
// allocatable or pointer component. It takes either under an associate name.

#include "lower/cli/flang/Mends.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

bool mayBeRefused(StringRef item) {
  const llvm::SmallVector<StringRef> parts = splitList(item, '%');
  const auto hasStride = [](StringRef part) {
    return llvm::any_of(splitList(part.split('(').second.rsplit(')').first),
                        [](StringRef subscript) { return splitList(subscript, ':').size() > 2; });
  };
  return parts.size() > 2 || llvm::any_of(parts, hasStride);
}

} // namespace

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
