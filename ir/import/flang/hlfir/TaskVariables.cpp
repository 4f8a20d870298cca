// A variable that is private where a task is made is firstprivate in the task. flang takes two
// kinds for shared: one that a `block` declares inside a parallel region, because no clause of the
// `parallel` names it, and one that the task uses only in an inner task or target region. The task
// then reads whatever its creator has put there since, or a stack that is gone.
//
// The HLFIR shows which such variables a task shares, but not whether a clause asked for that. So
// the directive is read too, and the task gets a copy of each variable that no clause decides.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace davit::hlfir {
namespace {

bool isTask(const FirOp &op) { return op.is({"omp.task", "omp.taskloop"}); }

/// Whether a `block` declares the variable. flang spells such a name `_QFmainB2Ename`.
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
  if (!declaration.segment(DeclaredScope).empty())
    return true;
  FirValue address = declaration.operands[0];
  const FirOp *memory = hlfir.definition(address);
  for (; memory && passesMemoryOn(*memory); memory = hlfir.definition(address))
    address = memory->operands[0];
  if (const FirOp *binder = hlfir.binder(address))
    return (binder->has("private_syms") || binder->has("reduction_syms")) &&
           !isMapArgument(*binder, address);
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
    return hlfir.definition(hlfir.definition(shape)->operands.back(), "fir.assumed_size_extent");
  };
  const bool isAssumedType = type.element == "none" && !type.isPolymorphic();
  return !type.element.starts_with("*") && !isAssumedType && !attributes.contains("cray_pointee") &&
         llvm::none_of(declaration.segment(DeclaredShape), isAssumedSize);
}

/// For each task, the declarations of the private variables that it takes from outside.
using Sharing = llvm::MapVector<const FirOp *, llvm::SmallSetVector<const FirOp *, 4>>;

/// `nests` are the ops that have a task or a target region in them.
void findSharing(const Hlfir &hlfir, const FirOp &declaration,
                 const llvm::DenseSet<const FirOp *> &nests, Sharing &found) {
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
      found[task].insert(&declaration);
  }
}

Sharing findSharing(const Hlfir &hlfir) {
  llvm::DenseSet<const FirOp *> nests;
  for (const FirOp &op : hlfir.allOps()) {
    const FirOp *outer = isTask(op) || op.name == "omp.target" ? op.parent : nullptr;
    while (outer && nests.insert(outer).second)
      outer = outer->parent;
  }
  Sharing found;
  for (const FirVariable &variable : hlfir.variables())
    for (const FirOp *declaration : variable.declarations)
      if (isPrivate(hlfir, *declaration) && canCopy(hlfir, *declaration))
        findSharing(hlfir, *declaration, nests, found);
  return found;
}

StringRef nameOf(const FirOp &declaration) {
  return declaration.property("uniq_name").rsplit('E').second;
}

/// The variable's common block, as a clause names it; empty if it has none.
std::string commonBlockOf(const Hlfir &hlfir, const FirVariable &variable) {
  const llvm::ArrayRef<FirValue> storage = variable.declarations[0]->segment(DeclaredStorage);
  const FirOp *address = storage.empty() ? nullptr : hlfir.definition(storage[0]);
  // Its symbol is the name and an underscore.
  return address ? ("/" + address->property("symbol").substr(1).drop_back() + "/").str() : "";
}

/// Tells which variables the clauses of one task name. The HLFIR has a module's own name for a
/// variable, and a clause has the name that `use` has given.
class Clauses {
public:
  Clauses(const Hlfir &hlfir, Prescanned &source, const FirOp &task, const Directive &directive);

  /// Whether they say how the task shares the variable.
  bool decide(const FirOp &declaration) const;

private:
  std::string originalName(std::string name) const;
  bool isMadePrivate(StringRef original) const;

  const Hlfir &hlfir;
  Prescanned &source;
  const Directive &directive;
  /// The variables of the task's procedure.
  llvm::SmallVector<const FirVariable *> variables;
};

Clauses::Clauses(const Hlfir &hlfir, Prescanned &source, const FirOp &task,
                 const Directive &directive)
    : hlfir(hlfir), source(source), directive(directive) {
  const FirOp *function = task.enclosing({"func.func"});
  for (const FirVariable &variable : hlfir.variables())
    if (variable.declarations[0]->enclosing({"func.func"}) == function)
      variables.push_back(&variable);
}

/// Undoes the renaming by the `use` statements of the scopes around the directive.
std::string Clauses::originalName(std::string name) const {
  for (size_t position = directive.position; position-- > 0;) {
    const StringRef statement = source.statements()[position];
    if (!statement.starts_with("use"))
      continue;
    for (const StringRef item : llvm::split(statement, ',')) {
      const auto [local, original] = item.substr(item.rfind(':') + 1).split("=>");
      if (local == name && !original.empty() && source.endOfScope(position) >= directive.position)
        return original.str();
    }
  }
  return name;
}

bool Clauses::isMadePrivate(StringRef original) const {
  for (const Directive &other : source.directives())
    for (const StringRef item : other.items({"private", "reduction"}))
      if (originalName(item.lower()) == original)
        return true;
  return false;
}

bool Clauses::decide(const FirOp &declaration) const {
  const StringRef symbol = declaration.property("uniq_name"), name = nameOf(declaration);
  const FirVariable *variable = *llvm::find_if(variables, [&](const FirVariable *each) {
    return each->declarations[0]->property("uniq_name") == symbol;
  });
  const std::string block = commonBlockOf(hlfir, *variable);
  const auto isNamedBy = [&](StringRef item) {
    const std::string spelled = normalized(item);
    if (symbol.contains('F') || spelled == block)
      return spelled == name || spelled == block;
    // Another module may have renamed the variable. That shows as a name in a private clause that
    // no variable of the procedure has.
    const std::string original = originalName(spelled);
    const auto hasName = [&](const FirVariable *each) {
      return nameOf(*each->declarations[0]) == original;
    };
    return original == name ||
           (llvm::none_of(variables, hasName) && isMadePrivate(original) && !isMadePrivate(name));
  };
  return directive.lists("default", "shared") ||
         llvm::any_of(directive.items({"shared", "private", "reduction", "detach"}), isNamedBy);
}

} // namespace

void privatizeInTasks(Hlfir &hlfir, LazySource source) {
  std::vector<TaskVariables> tasks;
  for (auto &[task, declarations] : findSharing(hlfir)) {
    for (const Directive *directive : source().directivesAt(hlfir.place(*task))) {
      const Clauses clauses(hlfir, source(), *task, *directive);
      declarations.remove_if([&](const FirOp *each) { return clauses.decide(*each); });
    }
    tasks.emplace_back(task, declarations.takeVector());
  }
  llvm::sort(tasks, [](const TaskVariables &a, const TaskVariables &b) {
    return a.first->text.begin() < b.first->text.begin();
  });
  copyForTasks(hlfir, tasks);
}

} // namespace davit::hlfir
