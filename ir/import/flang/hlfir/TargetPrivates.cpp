// flang takes `private` and `firstprivate` on `target` only under its "staging" option. That option
// has two more effects, which are undone here. ir/import/flang/TargetPrivates.cpp mends the rest.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

bool setsDefaultOfScalars(const Directive &directive) {
  return llvm::any_of(directive.arguments("defaultmap"), [](StringRef argument) {
    const StringRef category = argument.split(':').second.trim();
    return category.empty() || category.equals_insensitive("scalar") ||
           category.equals_insensitive("all");
  });
}

/// Only a variable's own bytes are copied when a construct is reached. A recipe that follows its
/// components would read them when the region runs, by when they may have changed or gone.
void refuseDeepCopies(Hlfir &hlfir, const FirOp &target, Diagnostics &diagnostics) {
  for (const importer::Attr name : target.elements("private_syms")) {
    if (readsComponents(*hlfir.lookup(name.symbol())))
      diagnostics.error(hlfir.place(target),
                        "a deferred region cannot have its own copy of a record with allocatable "
                        "components; list the components' data as separate variables, or put "
                        "the region without 'nowait' into a task");
  }
}

} // namespace

bool readsComponents(const FirOp &recipe) {
  const FirType type(recipe.property("type"));
  const StringRef allocated = type.element.split("!fir.heap<").second;
  const bool isFirstprivate = !recipe.regions[1].ops.empty();
  return !type.isPointer() && !allocated.empty() &&
         (isFirstprivate || allocated.contains("!fir.type<"));
}

// The option also makes each scalar that a region uses firstprivate, even a string, and each team
// then shares the index of a serial loop with the others. Any `defaultmap` for scalars stops that.
bool prepareTargetPrivates(Prescanned &source) {
  const auto hasPrivates = [](const Directive &directive) {
    return directive.isTargetRegion() && !directive.arguments("private").empty();
  };
  if (llvm::none_of(source.directives(), hasPrivates))
    return false;
  for (Directive &directive : source.directives())
    if (directive.isTargetRegion() && !setsDefaultOfScalars(directive))
      directive.text += " defaultmap(default: scalar)";
  return true;
}

// For a region with `nowait`, a later pass of flang copies the originals to the heap, and often
// leaves invalid code. It skips maps by copy, which the importer would make of these anyway.
void mendDeferredPrivates(Hlfir &hlfir, Diagnostics &diagnostics) {
  for (const FirOp &op : hlfir.opsNamed("omp.target")) {
    if (!op.has("nowait"))
      continue;
    refuseDeepCopies(hlfir, op, diagnostics);
    const llvm::ArrayRef<FirValue> maps = op.segment(TargetMaps);
    for (const int64_t index : op.properties.peek("private_maps").integers())
      if (size_t(index) < maps.size()) {
        const StringRef capture = hlfir.definition(maps[index])->property("map_capture_type");
        if (const size_t at = capture.find("ByRef"); at != StringRef::npos)
          hlfir.replace(capture.substr(at, strlen("ByRef")), "ByCopy");
      }
  }
}

} // namespace davit::hlfir
