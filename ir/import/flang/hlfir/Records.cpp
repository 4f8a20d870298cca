// flang never destroys the private copy of a record, unless the variable is allocatable. So the
// copy's allocatable components leak, and it is not finalized. flang also overlooks components that
// lie in an array of inner records: it may leave their descriptors undefined, and does not allocate
// them as the original's are.
//
// Even for plain records flang calls its runtime to assign and free them, which is slow on a GPU.
// So in a target region their bits are copied instead. The same is done wherever the runtime's
// assignment would first finalize a copy that has no value yet.
//
// Most constructs make their copies by an `omp.private` recipe. For `single`, `sections` and
// `teams` the code stands in the function.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>

namespace davit::hlfir {
namespace {

constexpr StringRef recordPrefix = "!fir.type<";
constexpr StringRef deallocate = "_FortranAAllocatableDeallocate";

/// What the copy of a variable needs from flang's runtime.
struct Needs {
  bool initialization = false, cloning = false, destruction = false, finalization = false;
};

Needs needsOf(const Hlfir &hlfir, const FirType &type) {
  if (type.isPolymorphic() && !type.isPointer())
    return {.initialization = true, .cloning = true, .destruction = true, .finalization = true};
  const FirOp *info = hlfir.infoOf(type);
  if (type.isPointer() || !info || info->has("no_destroy"))
    return {};
  return {.initialization = !info->has("no_init"),
          .cloning = type.holdsAllocatables(),
          .destruction = true,
          .finalization = !info->has("no_final")};
}

/// The components of a record that are records with something to free, or arrays of them; each as
/// its number and its type.
llvm::SmallVector<std::pair<size_t, StringRef>> innerRecords(const Hlfir &hlfir, StringRef record) {
  llvm::SmallVector<std::pair<size_t, StringRef>> found;
  for (const auto [number, type] : llvm::enumerate(FirType(record).components()))
    if (const FirType parts(type); parts.box.empty() && needsOf(hlfir, parts).cloning)
      found.emplace_back(number, type);
  return found;
}

bool hasInnerArrays(const Hlfir &hlfir, StringRef record) {
  return llvm::any_of(innerRecords(hlfir, record), [&](const auto &component) {
    const FirType type(component.second);
    return !type.extents.empty() || hasInnerArrays(hlfir, type.element);
  });
}

/// In an array of inner records, flang's runtime frees only what the first holds.
void freeInnerArrays(const Hlfir &hlfir, FirBuilder &builder, FirValue variable) {
  const StringRef record = FirType(variable.type).element;
  if (FirType(variable.type).isPolymorphic() || !hasInnerArrays(hlfir, record))
    return;
  builder.forEachElement(variable, [&](FirValue element) {
    for (const auto &[number, type] : innerRecords(hlfir, record)) {
      const FirValue component = builder.component(element, number, type);
      freeInnerArrays(hlfir, builder, component);
      builder.callRuntime(freeComponents, builder.describe(component));
    }
  });
}

/// Ends the life of a copy, but does not free it.
void destroy(const Hlfir &hlfir, FirBuilder &builder, FirValue copy) {
  const Needs needs = needsOf(hlfir, FirType(copy.type));
  // A final subroutine must still find the components.
  if (!needs.finalization)
    freeInnerArrays(hlfir, builder, copy);
  builder.callRuntime(destroyRecords, builder.describe(copy));
  if (needs.finalization)
    freeInnerArrays(hlfir, builder, copy);
}

/// Frees the inner components that flang's own deallocation of the copy, which follows, would leak.
void prepareDeallocation(const Hlfir &hlfir, FirBuilder &builder, FirValue copy) {
  if (!needsOf(hlfir, FirType(copy.type)).finalization)
    freeInnerArrays(hlfir, builder, copy);
}

/// Adds code to the region of a recipe, before `next`, or else as the whole of it.
void extend(Hlfir &hlfir, const FirOp &recipe, const FirRegion &region, const FirOp *next,
            unsigned argumentCount,
            llvm::function_ref<void(FirBuilder &, llvm::ArrayRef<FirValue>)> code) {
  FirBuilder builder(hlfir, next ? next->text.begin() : region.text.begin(), recipe);
  if (next)
    return code(builder, region.arguments);
  builder.fillRecipeRegion(argumentCount, recipe.property("type"),
                           [&](llvm::ArrayRef<FirValue> arguments) { code(builder, arguments); });
}

/// Adds missing initialization and destruction. Returns whether it now reads the original.
bool mendRecipe(Hlfir &hlfir, const FirOp &recipe) {
  Needs needs = needsOf(hlfir, FirType(recipe.property("type")));
  const FirRegion &init = recipe.regions[0], &copy = recipe.regions[1],
                  &dealloc = recipe.regions[2];
  // The assignment of a firstprivate copy allocates for itself.
  needs.cloning &= copy.ops.empty();
  bool isDeallocated = false;
  recipe.walk([&](const FirOp &op) {
    needs.initialization &= !op.calls(initializeRecords);
    needs.cloning &= !op.calls(cloneRecords);
    isDeallocated |= op.calls(deallocate);
  });
  if (needs.initialization || needs.cloning)
    extend(hlfir, recipe, init, init.ops.empty() ? nullptr : init.ops.back(), 2,
           [&](FirBuilder &builder, llvm::ArrayRef<FirValue> arguments) {
             const FirValue original = arguments[0], own = arguments[1];
             if (needs.initialization)
               builder.initialize(initializeRecords, own);
             if (needs.cloning)
               builder.initialize(cloneRecords, {own, original});
           });
  if (needs.destruction)
    extend(hlfir, recipe, dealloc, dealloc.ops.empty() ? nullptr : dealloc.ops.front(), 1,
           [&](FirBuilder &builder, llvm::ArrayRef<FirValue> own) {
             if (isDeallocated)
               prepareDeallocation(hlfir, builder, own[0]);
             else
               destroy(hlfir, builder, own[0]);
           });
  return needs.cloning;
}

/// Whether the variable holds records that can be copied bit by bit.
bool isPlain(const Hlfir &hlfir, const FirType &type) {
  const FirOp *info = hlfir.infoOf(type);
  if (!info || type.holdsAllocatables() || type.isPointer() || type.isPolymorphic())
    return false;
  // One of a component's bindings may be a defined assignment.
  for (size_t at = 0; (at = type.element.find(recordPrefix, at + 1)) != StringRef::npos;)
    if (const FirOp *inner = hlfir.infoOf(FirType(type.element.substr(at)));
        inner && inner->text.contains("fir.dt_entry"))
      return false;
  return true;
}

void avoidRuntime(Hlfir &hlfir, const FirOp &recipe) {
  const FirType type(recipe.property("type"));
  if (!isPlain(hlfir, type))
    return;
  const bool isFirstprivate = !recipe.regions[1].ops.empty();
  const bool isFinalized = needsOf(hlfir, type).finalization;
  recipe.walk([&](const FirOp &op) {
    FirBuilder builder = FirBuilder::before(hlfir, op);
    const auto dataOf = [&](FirValue own) {
      return builder.convert(builder.addressIn(builder.describe(own)), type.dataAddress);
    };
    if (op.name == "hlfir.assign" && !type.extents.empty()) {
      builder.copyElements(op.operands[1], op.operands[0]);
    } else if (op.name == "hlfir.assign") {
      const FirValue own = op.operands[1];
      builder.assignNew(op.operands[0], type.isAllocatable() ? dataOf(own) : own);
    } else if (op.calls(deallocate) && hlfir.uses(op).empty() && !isFinalized) {
      builder.create("fir.freemem", dataOf(recipe.regions[2].arguments[0]));
    } else if (!isFirstprivate || !op.calls(initializeRecords)) {
      return;
    }
    hlfir.erase(op);
  });
}

llvm::DenseSet<const FirOp *> recipesOfTargets(const Hlfir &hlfir) {
  llvm::DenseSet<const FirOp *> recipes;
  for (const FirOp &op : hlfir.allOps())
    if (op.has("private_syms") && op.isInDeviceCode())
      for (const importer::Attr name : op.elements("private_syms"))
        recipes.insert(hlfir.lookup(name.symbol()));
  return recipes;
}

/// Adds a barrier, so that no thread assigns a lastprivate copy to the original while another
/// thread is still cloning the original.
void waitForClones(Hlfir &hlfir, const FirOp &loop, const llvm::StringSet<> &cloningRecipes) {
  const bool isShared =
      loop.name == "omp.wsloop" || (loop.name == "omp.simd" && loop.parent->name == "omp.wsloop");
  if (!isShared || loop.has("private_needs_barrier"))
    return;
  if (llvm::any_of(loop.elements("private_syms"),
                   [&](importer::Attr name) { return cloningRecipes.contains(name.symbol()); }))
    hlfir.replace(loop.property("private_syms").take_back(0), ", private_needs_barrier");
}

/// The construct for which `declaration` declares a copy that is made in the function, or null.
const FirOp *constructOfCopy(const Hlfir &hlfir, const FirOp &declaration) {
  const FirOp *memory = hlfir.definition(declaration.operands[0], "fir.alloca");
  if (!memory || !memory->has("pinned"))
    return nullptr;
  if (declaration.parent->is({"omp.single", "omp.teams"}))
    return declaration.parent;
  const FirOp *next = declaration.next;
  while (next && (next->name == "omp.barrier" || !next->name.starts_with("omp.")))
    next = next->next;
  return next && next->name == "omp.sections" ? next : nullptr;
}

/// Whether flang calls that function of its runtime on the op's result.
bool isPassedTo(const Hlfir &hlfir, const FirOp &op, StringRef function) {
  return llvm::any_of(hlfir.uses(op), [&](FirUse use) {
    if (use.user->is({"fir.embox", "fir.load", "fir.convert"}))
      return isPassedTo(hlfir, *use.user, function);
    return use.user->calls(function) && use.index == 0;
  });
}

/// The ops before which the life of such a copy ends.
llvm::SmallVector<const FirOp *, 1> endsOf(const Hlfir &hlfir, const FirOp &construct,
                                           const FirOp &declaration) {
  if (&construct != declaration.parent)
    return {construct.next};
  llvm::SmallVector<const FirOp *, 1> ends;
  for (const FirOp *op : construct.regions[0].ops)
    if (op->name == "omp.terminator")
      ends.push_back(op);
  // flang's own code for an allocatable starts with its last load of the descriptor.
  if (FirType(declaration.results[0].type).isAllocatable() && ends.size() == 1)
    for (const FirUse use : hlfir.uses(declaration.results[0]))
      if (use.user->name == "fir.load" && use.user->parent == &construct)
        ends[0] = use.user;
  return ends;
}

/// Replaces the code by which flang allocates such a copy with the declared type.
void keepDynamicType(Hlfir &hlfir, const FirOp &declaration, FirValue original) {
  const FirValue own = declaration.operands[0];
  const FirOp &allocation = *hlfir.uses(own)[0].user->parent;
  if (allocation.name != "fir.if")
    return;
  hlfir.erase(allocation);
  FirBuilder builder = FirBuilder::after(hlfir, allocation);
  builder.allocateLike(original, own);
  builder.initialize(initializeRecords, own);
}

/// Keeps the assignment that fills a firstprivate copy from finalizing it first.
void assignAsNew(Hlfir &hlfir, const FirOp &declaration) {
  const llvm::ArrayRef<FirUse> uses = hlfir.uses(declaration.results[0]);
  const FirOp *first = uses.empty() ? nullptr : uses[0].user;
  if (!first || first->name != "hlfir.assign" || first->location != declaration.location)
    return;
  FirBuilder::before(hlfir, *first).assignNew(first->operands[0], first->operands[1]);
  hlfir.erase(*first);
}

void mendCopiesInFunction(Hlfir &hlfir, const FirVariable &variable) {
  // A stack of the declarations in scope, each with the op at whose end its scope ends.
  llvm::SmallVector<std::pair<const FirOp *, const FirOp *>> visible;
  for (const FirOp *declaration : variable.declarations) {
    while (!visible.empty() && visible.back().second->text.end() <= declaration->text.begin())
      visible.pop_back();
    const FirOp *original = visible.empty() ? nullptr : visible.back().first;
    const FirOp *construct = original ? constructOfCopy(hlfir, *declaration) : nullptr;
    visible.emplace_back(declaration, construct ? construct : declaration->parent);
    if (!construct)
      continue;

    const FirValue copy = declaration->results[0];
    const FirType type(copy.type);
    const Needs needs = needsOf(hlfir, type);
    const FirOp &memory = *hlfir.definition(declaration->operands[0]);
    if (type.isPolymorphic())
      keepDynamicType(hlfir, *declaration, original->results[0]);
    if (isPlain(hlfir, type))
      assignAsNew(hlfir, *declaration);
    FirBuilder start = FirBuilder::after(hlfir, *declaration);
    if (needs.initialization && !type.isAllocatable() &&
        !isPassedTo(hlfir, memory, initializeRecords))
      start.initialize(initializeRecords, copy);
    if (needs.cloning && !isPassedTo(hlfir, *declaration, cloneRecords)) {
      start.initialize(cloneRecords, {copy, original->results[0]});
      // The last section may assign to the original, so all threads must finish cloning it first.
      if (construct->name == "omp.sections" && llvm::any_of(hlfir.uses(*original), [&](FirUse use) {
            return use.user->enclosing({"omp.sections"}) == construct;
          }))
        start.create("omp.barrier", {});
    }

    for (const FirOp *end : endsOf(hlfir, *construct, *declaration)) {
      FirBuilder builder = FirBuilder::before(hlfir, *end);
      if (type.isAllocatable())
        prepareDeallocation(hlfir, builder, copy);
      else
        destroy(hlfir, builder, copy);
    }
  }
}

} // namespace

void freeAllComponents(const Hlfir &hlfir, FirBuilder &builder, FirValue variable) {
  freeInnerArrays(hlfir, builder, variable);
  builder.callRuntime(freeComponents, builder.describe(variable));
}

void mendPrivateRecords(Hlfir &hlfir) {
  const llvm::DenseSet<const FirOp *> ofTargets = recipesOfTargets(hlfir);
  llvm::StringSet<> cloningRecipes;
  for (const FirOp &op : hlfir.opsNamed("omp.private")) {
    if (ofTargets.contains(&op) || needsOf(hlfir, FirType(op.property("type"))).finalization)
      avoidRuntime(hlfir, op);
    if (mendRecipe(hlfir, op))
      cloningRecipes.insert(op.property("sym_name"));
  }
  for (const FirOp &op : hlfir.allOps())
    waitForClones(hlfir, op, cloningRecipes);
  for (const FirVariable &variable : hlfir.variables())
    if (needsOf(hlfir, FirType(variable.declarations[0]->results[0].type)).destruction)
      mendCopiesInFunction(hlfir, variable);
}

} // namespace davit::hlfir
