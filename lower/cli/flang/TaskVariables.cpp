// A variable that is private where a task is made is firstprivate in the task. flang takes two
// kinds for shared: one that a `block` declares inside a parallel region, because no clause of the
// `parallel` names it, and one that the task uses only in an inner task or target region. The task
// then reads whatever its creator has put there since, or a stack that is gone.
//
// The HLFIR shows which such variables a task takes from outside, but not whether a clause asked
// for that. The directive gets a `firstprivate` clause for those that it leaves open.

#include "lower/cli/flang/Mends.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace davit::cli {
namespace {

bool isTask(const FirOp &op) { return op.is({"omp.task", "omp.taskloop"}); }

/// flang spells a variable of a block `_QFmainB2Ename`.
bool isOfBlock(const FirOp &declaration) {
  return declaration.property("uniq_name").rsplit('E').first.rtrim("0123456789").ends_with("B");
}

bool passesMemoryOn(const FirOp &op) {
  return op.is({"fir.convert", "fir.volatile_cast", "fir.unboxchar", "fir.embox", "fir.rebox"}) ||
         (op.name == "hlfir.declare" && op.property("uniq_name") == ".tmp");
}

/// Whether it declares a local variable, an argument or a construct's copy. The others are saved,
/// as all of a main program's are, or are the names that `associate` and `select type` give.
bool isPrivate(const Hlfir &hlfir, const FirOp &declaration) {
  if (!declaration.segment(DeclareSegment::DummyScope).empty())
    return true;
  FirValue address = declaration.operands[0];
  const FirOp *memory = hlfir.definition(address);
  for (; memory && passesMemoryOn(*memory); memory = hlfir.definition(address))
    address = memory->operands[0];
  if (!memory)
    return hlfir.binder(address)->has("private_syms") ||
           hlfir.binder(address)->has("reduction_syms");
  // The value of an expression that `associate` names has a slot without a name.
  if (address.name == declaration.operands[0].name && !memory->has("bindc_name"))
    return false;
  const bool isOfProgram = declaration.parent->property("sym_name") == "_QQmain";
  return memory->is({"fir.alloca", "fir.allocmem"}) && (!isOfProgram || isOfBlock(declaration));
}

/// OpenMP has no `firstprivate` for a variable of unknown size.
bool canCopy(const Hlfir &hlfir, const FirOp &declaration) {
  const StringRef attributes = declaration.property("fortran_attrs");
  const FirType type(declaration.results[0].type);
  const auto isAssumedSize = [&](FirValue shape) {
    const FirOp *last = hlfir.definition(hlfir.definition(shape)->operands.back());
    return last && last->name == "fir.assumed_size_extent";
  };
  return !type.element.starts_with("*") && !attributes.contains("cray_pointee") &&
         llvm::none_of(declaration.segment(DeclareSegment::Shape), isAssumedSize);
}

/// A task, and the name of a variable that it takes from outside.
using Sharing = std::pair<const FirOp *, StringRef>;

/// `nests` are the ops that have a task or a target region in them.
void findSharing(const Hlfir &hlfir, const FirOp &declaration,
                 const llvm::DenseSet<const FirOp *> &nests, llvm::SetVector<Sharing> &found) {
  const StringRef name = declaration.property("uniq_name").rsplit('E').second;
  for (const FirUse use : hlfir.uses(declaration)) {
    llvm::SmallVector<const FirOp *> tasks;
    for (const FirOp *op = use.user->parent; op != declaration.parent; op = op->parent) {
      // A new team shares the variable, and so do its tasks.
      if (op->is({"omp.parallel", "omp.teams"}))
        tasks.clear();
      else if (isTask(*op) && (isOfBlock(declaration) || nests.contains(op)))
        tasks.push_back(op);
    }
    for (const FirOp *task : tasks)
      found.insert({task, name});
  }
}

/// flang refuses `firstprivate` for a polymorphic variable, so those are found only on request.
llvm::SetVector<Sharing> findSharing(const Hlfir &hlfir, bool withPolymorphic = false) {
  llvm::DenseSet<const FirOp *> nests;
  hlfir.walk([&](const FirOp &op) {
    const FirOp *outer = isTask(op) || op.name == "omp.target" ? op.parent : nullptr;
    while (outer && nests.insert(outer).second)
      outer = outer->parent;
  });
  llvm::SetVector<Sharing> found;
  for (const FirVariable &variable : hlfir.variables())
    for (const FirOp *declaration : variable.declarations)
      if (isPrivate(hlfir, *declaration) && canCopy(hlfir, *declaration) &&
          (withPolymorphic || !FirType(declaration->results[0].type).box.starts_with("!fir.class")))
        findSharing(hlfir, *declaration, nests, found);
  return found;
}

bool isRenamed(const Prescanned &source, StringRef name) {
  return llvm::any_of(source.statements(), [&](StringRef statement) {
    return statement.starts_with("use") &&
           llvm::any_of(llvm::split(statement, ','),
                        [&](StringRef item) { return item.split("=>").second == name; });
  });
}

/// Whether one of flang's errors names the variable, on a line of the task.
bool complainsOf(StringRef refusal, Hlfir &hlfir, Sharing sharing) {
  return llvm::any_of(llvm::split(refusal, '\n'), [&](StringRef message) {
    const auto [place, text] = message.split(": error: ");
    unsigned line = 0;
    if (!text.contains(("'" + sharing.second + "'").str()) ||
        !llvm::to_integer(place.rsplit(':').first.rsplit(':').second, line))
      return false;
    unsigned last = 0;
    sharing.first->walk([&](const FirOp &op) { last = std::max(last, hlfir.place(op).line); });
    return hlfir.place(*sharing.first).line <= line && line <= last;
  });
}

/// Whether no clause says how the task shares the variable, which may be in a common block.
bool leavesOpen(const Directive &directive, StringRef name) {
  const auto names = [&](StringRef clause) { return directive.lists(clause, name); };
  return directive.arguments("default").empty() &&
         llvm::none_of(directive.arguments("shared"),
                       [](StringRef list) { return list.contains('/'); }) &&
         llvm::none_of(llvm::ArrayRef<StringRef>{"shared", "private", "reduction", "detach"},
                       names);
}

} // namespace

bool mayShareWithTasks(const Hlfir &hlfir) { return !findSharing(hlfir).empty(); }

void privatizeInTasks(Hlfir &hlfir, Prescanned &source, StringRef refusal) {
  for (const auto &[task, name] : findSharing(hlfir)) {
    if (complainsOf(refusal, hlfir, {task, name}) || isRenamed(source, name))
      continue;
    for (Directive *directive : source.directivesAt(hlfir.place(*task)))
      if (leavesOpen(*directive, name))
        directive->text += (" firstprivate(" + name + ")").str();
  }
}

void warnOfSharing(Hlfir &hlfir, llvm::function_ref<Prescanned &()> source,
                   Diagnostics &diagnostics) {
  for (const auto &[task, name] : findSharing(hlfir, /*withPolymorphic=*/true))
    for (const Directive *directive : source().directivesAt(hlfir.place(*task)))
      if (leavesOpen(*directive, name))
        diagnostics.warning(hlfir.place(*task),
                            "flang cannot make '" + name +
                                "' firstprivate, so this task shares it; copy it to another "
                                "variable first, or list it as 'shared'");
}

} // namespace davit::cli
