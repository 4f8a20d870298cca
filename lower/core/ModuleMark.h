// Finds the functions and variables that an LLVM module has gained since some moment, in time that
// does not depend on those it had before.

#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

namespace davit {

class ModuleMark {
public:
  explicit ModuleMark(llvm::Module &marked)
      : module(&marked), function(lastOf(marked.functions())), variable(lastOf(marked.globals())) {}

  llvm::SmallVector<llvm::GlobalValue *> additions() const {
    llvm::SmallVector<llvm::GlobalValue *> found;
    collect(module->functions(), function, found);
    collect(module->globals(), variable, found);
    return found;
  }

private:
  /// Absent if the list was empty.
  using Last = std::optional<llvm::WeakVH>;

  // Lists such as `llvm.used` are skipped, since LLVM replaces them whenever they grow.
  template <typename Range> static Last lastOf(Range list) {
    for (llvm::GlobalValue &value : llvm::reverse(list))
      if (!value.hasAppendingLinkage())
        return llvm::WeakVH(&value);
    return std::nullopt;
  }

  template <typename Range>
  static void collect(Range list, const Last &last,
                      llvm::SmallVectorImpl<llvm::GlobalValue *> &found) {
    if (last && !*last) // it has been erased, so nothing is known to be newer
      return;
    for (llvm::GlobalValue &value : llvm::reverse(list)) {
      if (last && *last == &value)
        return;
      if (!value.hasAppendingLinkage())
        found.push_back(&value);
    }
  }

  llvm::Module *module;
  Last function, variable;
};

} // namespace davit
