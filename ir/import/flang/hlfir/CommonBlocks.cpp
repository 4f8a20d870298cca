// flang mishandles the name of a common block in a clause, in two ways. In `copyin` and
// `copyprivate` it drops all that follows the name, so each such item gets a clause of its own. And
// it keeps `firstprivate` or `lastprivate` as a property of the block, which the next clause that
// names the block changes, so there the members are written out.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/StringMap.h>

namespace davit::hlfir {
namespace {

/// The members that one `common` statement gives a block.
struct Members {
  size_t position, endOfScope;
  std::vector<std::string> names;
};

/// The name in `/name/`, in lower case; empty for a variable.
std::string blockName(StringRef item) {
  return item.starts_with("/") ? item.trim("/ ").lower() : "";
}

llvm::StringMap<std::vector<Members>> findMembers(const Prescanned &source) {
  llvm::StringMap<std::vector<Members>> blocks;
  for (const auto [position, text] : llvm::enumerate(source.statements())) {
    StringRef statement = text;
    if (!statement.consume_front("common") || splitList(statement, '=').size() != 1)
      continue;
    // After the members of the blank common block, block names and member lists alternate.
    const llvm::SmallVector<StringRef> parts = splitList(statement, '/');
    for (size_t index = 1; index + 1 < parts.size(); index += 2) {
      Members members{position, source.endOfScope(position), {}};
      for (const StringRef member : splitList(parts[index + 1]))
        members.names.push_back(member.split('(').first.str());
      blocks[parts[index]].push_back(std::move(members));
    }
  }
  return blocks;
}

/// The members of a block, as the innermost scope around `position` that has the block names them.
std::vector<std::string> membersAt(llvm::ArrayRef<Members> statements, size_t position) {
  std::vector<std::string> names;
  size_t scope = 0;
  for (const Members &members : statements) {
    if (position < members.position || position > members.endOfScope)
      continue;
    if (std::exchange(scope, members.endOfScope) != members.endOfScope)
      names.clear();
    llvm::append_range(names, members.names);
  }
  return names;
}

void splitAfterBlocks(Directive &directive, StringRef clause) {
  directive.rewrite(clause, [&](StringRef list) {
    const llvm::SmallVector<StringRef> items = splitList(list);
    if (llvm::all_of(llvm::ArrayRef(items).drop_back(!items.empty()),
                     [](StringRef item) { return blockName(item).empty(); }))
      return list.str();
    return llvm::join(items, (") " + clause + "(").str());
  });
}

/// How often the clauses that make private copies name each block.
llvm::StringMap<unsigned> countMentions(Prescanned &source) {
  llvm::StringMap<unsigned> counts;
  for (const Directive &directive : source.directives())
    for (const StringRef item : directive.items({"private", "shared"}))
      counts[blockName(item)] += unsigned(directive.head() != "threadprivate");
  return counts;
}

bool copiesVariables(const FirOp &op) {
  // `copyin` leaves its assignments, and then a barrier, at the start of the region.
  const auto holds = [&](StringRef name) {
    return llvm::any_of(op.regions[0].ops, [&](const FirOp *inner) { return inner->name == name; });
  };
  return op.has("copyprivate_syms") ||
         (op.name == "omp.parallel" && holds("omp.threadprivate") && holds("omp.barrier"));
}

} // namespace

bool mayListCommonBlocks(const Hlfir &hlfir) {
  const auto isInStorage = [](const FirOp *declaration) {
    return !declaration->segment(DeclaredStorage).empty();
  };
  bool hasBlocks = false;
  for (const FirVariable &variable : hlfir.variables()) {
    if (!isInStorage(variable.declarations[0]))
      continue;
    hasBlocks = true;
    if (llvm::any_of(variable.declarations, [&](const FirOp *declaration) {
          return !isInStorage(declaration) && !declaration->enclosing({"omp.target"});
        }))
      return true;
  }
  return hasBlocks && llvm::any_of(hlfir.allOps(), copiesVariables);
}

void mendCommonBlocks(Prescanned &source) {
  const llvm::StringMap<unsigned> mentions = countMentions(source);
  llvm::StringMap<std::vector<Members>> blocks = findMembers(source);
  for (Directive &directive : source.directives()) {
    splitAfterBlocks(directive, "copyin");
    splitAfterBlocks(directive, "copyprivate");
    for (const StringRef clause : {"firstprivate", "lastprivate"}) {
      directive.rewrite(clause, [&](StringRef list) {
        std::vector<std::string> items;
        for (const StringRef item : llvm::split(list, ',')) {
          const std::string block = blockName(item.trim());
          const auto members = membersAt(blocks[block], directive.position);
          const bool expands = !block.empty() && !members.empty() && mentions.lookup(block) > 1;
          items.push_back(expands ? llvm::join(members, ", ") : item.str());
        }
        return llvm::join(items, ",");
      });
    }
  }
}

} // namespace davit::hlfir
