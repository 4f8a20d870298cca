// A variable that a `block` declares inside a parallel region is private to each thread, and so
// firstprivate in a task. flang takes it for shared, because no clause of the `parallel` names it.
// The task then reads whatever its creator has put there since, or a stack that is gone.
//
// The HLFIR shows which such variables a task takes from outside, but not whether a clause asked
// for that. The directive gets a `firstprivate` clause for those that it leaves open.

#include "lower/cli/flang/Mends.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

/// The name of a variable of a block, which flang spells `_QFmainB2Ename`; else nothing.
StringRef nameInBlock(const FirOp &declaration) {
  const auto [scope, name] = declaration.property("uniq_name").rsplit('E');
  return scope.rtrim("0123456789").ends_with("B") ? name : "";
}

/// Whether the variable is saved, or is the name that `associate` or `select type` gives another.
bool livesElsewhere(const Hlfir &hlfir, const FirOp &declaration) {
  const FirOp *memory = hlfir.definition(declaration.operands[0]);
  while (memory && memory->is({"fir.convert", "fir.volatile_cast"}))
    memory = hlfir.definition(memory->operands[0]);
  return !memory || !memory->is({"fir.alloca", "fir.allocmem"});
}

/// Each task that uses a variable of a block round it, with that variable's name.
llvm::SetVector<std::pair<const FirOp *, StringRef>> findSharing(const Hlfir &hlfir) {
  llvm::SetVector<std::pair<const FirOp *, StringRef>> found;
  for (const FirVariable &variable : hlfir.variables()) {
    const FirOp &declaration = *variable.declarations[0];
    const StringRef name = nameInBlock(declaration);
    if (name.empty() || livesElsewhere(hlfir, declaration))
      continue;
    for (const FirUse use : hlfir.uses(declaration)) {
      llvm::SmallVector<const FirOp *> tasks;
      for (const FirOp *op = use.user->parent; op != declaration.parent; op = op->parent) {
        // A new team shares the variable, and so do its tasks.
        if (op->is({"omp.parallel", "omp.teams"}))
          tasks.clear();
        else if (op->is({"omp.task", "omp.taskloop"}))
          tasks.push_back(op);
      }
      for (const FirOp *task : tasks)
        found.insert({task, name});
    }
  }
  return found;
}

} // namespace

bool mayShareBlockVariables(const Hlfir &hlfir) { return !findSharing(hlfir).empty(); }

void privatizeBlockVariables(Hlfir &hlfir, Prescanned &source) {
  for (const auto &[task, name] : findSharing(hlfir)) {
    for (Directive *directive : source.directivesAt(hlfir.place(*task))) {
      const auto names = [&](StringRef clause) { return directive->lists(clause, name); };
      if (directive->arguments("default").empty() &&
          llvm::none_of(llvm::ArrayRef<StringRef>{"shared", "private", "reduction", "detach"},
                        names))
        directive->text += (" firstprivate(" + name + ")").str();
    }
  }
}

} // namespace davit::cli
