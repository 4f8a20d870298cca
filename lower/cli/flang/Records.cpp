// flang never destroys the private copy of a record, unless the variable is allocatable. So the
// copy's allocatable components leak, and it is not finalized. flang also overlooks components that
// lie in an array of inner records: it may leave their descriptors undefined, and does not allocate
// them as the original's are.
//
// Even for plain records it calls its runtime to assign and free them, which no GPU can do. In a
// target region their bits are copied instead.
//
// Most constructs make their copies by an `omp.private` recipe. For `single`, `sections` and
// `teams` the code stands in the function.

#include "lower/cli/flang/FirBuilder.h"
#include "lower/cli/flang/Mends.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>

namespace davit::cli {
namespace {

constexpr StringRef recordPrefix = "!fir.type<";

/// What the copy of a variable needs from flang's runtime.
struct Needs {
  bool initialization = false, cloning = false, destruction = false, finalization = false;
};

/// The `fir.type_info` of the record whose type `text` starts with, or null.
const FirOp *infoOf(const Hlfir &hlfir, StringRef text) {
  const StringRef name = FirType(text).recordName();
  return name.empty() ? nullptr : hlfir.lookup(name);
}

Needs needsOf(const Hlfir &hlfir, const FirType &type) {
  const StringRef record = type.element;
  const FirOp *info = infoOf(hlfir, record);
  if (type.isPointer() || !info || info->has("no_destroy"))
    return {};
  return {.initialization = !info->has("no_init"),
          .cloning = record.contains("!fir.heap<"),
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
  if (!hasInnerArrays(hlfir, record))
    return;
  builder.forEachElement(variable, [&](FirValue element) {
    for (const auto &[number, type] : innerRecords(hlfir, record)) {
      const FirValue component = builder.component(element, number, type);
      freeInnerArrays(hlfir, builder, component);
      builder.callRuntime(freeComponents, builder.describe(component));
    }
  });
}

/// Ends the life of a copy. If it is allocatable, flang's own code follows and destroys it.
void destroy(const Hlfir &hlfir, FirBuilder &builder, FirValue copy) {
  const FirType type(copy.type);
  // A final subroutine must still find the components.
  const bool isFinalized = needsOf(hlfir, type).finalization;
  if (!isFinalized)
    freeInnerArrays(hlfir, builder, copy);
  if (type.isAllocatable())
    return;
  builder.callRuntime(destroyRecords, builder.describe(copy));
  if (isFinalized)
    freeInnerArrays(hlfir, builder, copy);
}

/// Adds code to the region of a recipe, before `next`, or else as the whole of it.
void extend(Hlfir &hlfir, const FirOp &recipe, const FirRegion &region, const FirOp *next,
            unsigned argumentCount,
            llvm::function_ref<void(FirBuilder &, llvm::ArrayRef<FirValue>)> code) {
  FirBuilder builder(hlfir, next ? next->text.begin() : region.text.begin(), recipe);
  if (next)
    return code(builder, region.arguments);
  const auto arguments =
      builder.openBlock(argumentCount, "!fir.ref<" + recipe.property("type") + ">");
  code(builder, arguments);
  builder.create("omp.yield", llvm::ArrayRef(arguments).drop_front());
}

/// Tells whether the recipe has come to read the original.
bool mendRecipe(Hlfir &hlfir, const FirOp &recipe) {
  Needs needs = needsOf(hlfir, FirType(recipe.property("type")));
  const FirRegion &init = recipe.regions[0], &copy = recipe.regions[1],
                  &dealloc = recipe.regions[2];
  // The assignment of a firstprivate copy allocates for itself.
  needs.cloning &= copy.ops.empty();
  recipe.walk([&](const FirOp &op) {
    needs.initialization &= !op.calls(initializeRecords);
    needs.cloning &= !op.calls(cloneRecords);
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
             destroy(hlfir, builder, own[0]);
           });
  return needs.cloning;
}

/// Whether the variable holds records whose assignment only copies bits.
bool isPlain(const Hlfir &hlfir, const FirType &type) {
  const FirOp *info = infoOf(hlfir, type.element);
  if (!info || !info->has("no_destroy") || type.isPointer() || type.box.starts_with("!fir.class"))
    return false;
  // One of a component's bindings may be a defined assignment.
  for (size_t at = 0; (at = type.element.find(recordPrefix, at + 1)) != StringRef::npos;)
    if (const FirOp *inner = infoOf(hlfir, type.element.substr(at));
        inner && inner->text.contains("fir.dt_entry"))
      return false;
  return true;
}

void avoidRuntime(Hlfir &hlfir, const FirOp &recipe) {
  const FirType type(recipe.property("type"));
  if (!isPlain(hlfir, type))
    return;
  const bool isFirstprivate = !recipe.regions[1].ops.empty();
  recipe.walk([&](const FirOp &op) {
    FirBuilder builder = FirBuilder::before(hlfir, op);
    const auto dataOf = [&](FirValue own) {
      return builder.create("fir.box_addr", builder.create("fir.load", own, type.box),
                            type.dataAddress);
    };
    if (op.name == "hlfir.assign" && !type.extents.empty()) {
      builder.copyElements(op.operands[1], op.operands[0]);
    } else if (op.name == "hlfir.assign" && type.isAllocatable()) {
      builder.create("hlfir.assign", {op.operands[0], dataOf(op.operands[1])});
    } else if (op.calls("_FortranAAllocatableDeallocate") && hlfir.uses(op).empty()) {
      builder.create("fir.freemem", dataOf(recipe.regions[2].arguments[0]));
    } else if (!isFirstprivate || !op.calls(initializeRecords)) {
      return;
    }
    hlfir.replace(op.text, "");
  });
}

bool isInDeviceCode(const FirOp &op) {
  const FirOp *function = op.enclosing({"func.func"});
  return op.name == "omp.target" || op.enclosing({"omp.target"}) ||
         (function && function->text.rsplit("})").second.contains("omp.declare_target"));
}

llvm::SetVector<const FirOp *> recipesOfTargets(const Hlfir &hlfir) {
  llvm::SetVector<const FirOp *> recipes;
  hlfir.walk([&](const FirOp &op) {
    if (op.has("private_syms") && isInDeviceCode(op))
      for (const importer::Attr name : op.properties.peek("private_syms").elements())
        recipes.insert(hlfir.lookup(name.symbol()));
  });
  return recipes;
}

/// No thread may assign a lastprivate copy to the original while another still clones that.
void waitForClones(Hlfir &hlfir, const FirOp &loop, const llvm::StringSet<> &cloningRecipes) {
  const bool isShared =
      loop.name == "omp.wsloop" || (loop.name == "omp.simd" && loop.parent->name == "omp.wsloop");
  if (!isShared || loop.has("private_needs_barrier"))
    return;
  const importer::Attr recipes = loop.properties.peek("private_syms");
  if (llvm::any_of(recipes.elements(),
                   [&](importer::Attr name) { return cloningRecipes.contains(name.symbol()); }))
    hlfir.replace(recipes.spelling().take_back(0), ", private_needs_barrier");
}

/// The construct for which `declaration` declares a copy that is made in the function, or null.
const FirOp *constructOfCopy(const Hlfir &hlfir, const FirOp &declaration) {
  const FirOp *memory = hlfir.definition(declaration.operands[0]);
  if (!memory || memory->name != "fir.alloca" || !memory->has("pinned"))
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

void mendCopiesInFunction(Hlfir &hlfir, const FirVariable &variable, bool isForGpu) {
  // The declarations so far, each with the op at whose end it stops standing for the variable.
  llvm::SmallVector<std::pair<const FirOp *, const FirOp *>> visible;
  for (const FirOp *declaration : variable.declarations) {
    while (!visible.empty() && visible.back().second->text.end() <= declaration->text.begin())
      visible.pop_back();
    const FirOp *original = visible.empty() ? nullptr : visible.back().first;
    const FirOp *construct = original ? constructOfCopy(hlfir, *declaration) : nullptr;
    visible.emplace_back(declaration, construct ? construct : declaration->parent);
    if (!construct || (isForGpu && isInDeviceCode(*construct)))
      continue;

    const FirValue copy = declaration->results[0];
    const Needs needs = needsOf(hlfir, FirType(copy.type));
    const FirOp &memory = *hlfir.definition(declaration->operands[0]);
    FirBuilder start = FirBuilder::after(hlfir, *declaration);
    if (needs.initialization && !FirType(copy.type).isAllocatable() &&
        !isPassedTo(hlfir, memory, initializeRecords))
      start.initialize(initializeRecords, copy);
    if (needs.cloning && !isPassedTo(hlfir, *declaration, cloneRecords)) {
      start.initialize(cloneRecords, {copy, original->results[0]});
      // As for a loop, the last section may assign to the original.
      if (construct->name == "omp.sections" && llvm::any_of(hlfir.uses(*original), [&](FirUse use) {
            return use.user->enclosing({"omp.sections"}) == construct;
          }))
        start.create("omp.barrier", {});
    }

    for (const FirOp *end : endsOf(hlfir, *construct, *declaration)) {
      FirBuilder builder = FirBuilder::before(hlfir, *end);
      destroy(hlfir, builder, copy);
    }
  }
}

} // namespace

// A GPU has no runtime to destroy a copy with.
void mendPrivateRecords(Hlfir &hlfir, bool isForGpu) {
  const llvm::SetVector<const FirOp *> ofTargets = recipesOfTargets(hlfir);
  for (const FirOp *recipe : ofTargets)
    avoidRuntime(hlfir, *recipe);
  llvm::StringSet<> cloningRecipes;
  for (const FirOp *op : hlfir.topLevelOps())
    if (op->name == "omp.private" && !(isForGpu && ofTargets.contains(op)) &&
        mendRecipe(hlfir, *op))
      cloningRecipes.insert(op->property("sym_name"));
  if (!cloningRecipes.empty())
    hlfir.walk([&](const FirOp &op) { waitForClones(hlfir, op, cloningRecipes); });
  for (const FirVariable &variable : hlfir.variables())
    if (needsOf(hlfir, FirType(variable.declarations[0]->results[0].type)).destruction)
      mendCopiesInFunction(hlfir, variable, isForGpu);
}

} // namespace davit::cli
