// In `target update`, flang refuses a section with a stride, and a component that lies behind an
// allocatable or pointer component. It takes either under an associate name.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/Support/Regex.h>

namespace davit::hlfir {
namespace {

bool mayBeRefused(StringRef item) {
  const llvm::SmallVector<StringRef> parts = splitList(item, '%');
  const auto hasStride = [](StringRef part) {
    return llvm::any_of(splitList(part.split('(').second.rsplit(')').first),
                        [](StringRef subscript) { return splitList(subscript, ':').size() > 2; });
  };
  return parts.size() > 2 || llvm::any_of(parts, hasStride);
}

/// An association would read the descriptor of an absent argument.
bool mayBeOptional(StringRef item, const Prescanned &source, size_t position) {
  const llvm::Regex declares("optional(.*[:,])?" + llvm::Regex::escape(variableOf(item).lower()) +
                             "([(,*].*)?$");
  for (const auto [index, statement] : llvm::enumerate(source.statements().take_front(position)))
    if (StringRef(statement).contains("optional") && declares.match(statement) &&
        source.endOfScope(index) >= position)
      return true;
  return false;
}

} // namespace

void associateUpdatedItems(Prescanned &source) {
  for (Directive &directive : source.directives()) {
    if (!StringRef(directive.head()).starts_with("targetupdate"))
      continue;
    std::vector<std::string> associations;
    const auto rename = [&](StringRef clause) {
      const StringRef list = listOf(clause);
      std::vector<std::string> items;
      for (const StringRef item : splitList(list)) {
        const std::string name = "davit_updated_" + std::to_string(associations.size());
        const bool isRenamed =
            mayBeRefused(item) && !mayBeOptional(item, source, directive.position);
        items.push_back(isRenamed ? name : item.str());
        if (isRenamed)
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

} // namespace davit::hlfir
