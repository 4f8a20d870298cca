// For `private` and `firstprivate` on `target`, flang maps the original in both directions, and has
// a recipe copy it on the device. The region then starts from a stale value if the variable is on
// the device already, or from a later one with `nowait`, and the map overwrites the original.
//
// So the original is passed by copy instead. If the recipe would only copy it once more, the recipe
// is dropped, which saves each team on a GPU an allocation.

#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

void setCopied(Builder &builder, MapInfoOp map, bool isCopied) {
  MapInfoOperands fields = map.operands();
  fields.byCopy = isCopied;
  if (isCopied) {
    fields.mapType = MapType::To;
    fields.mapper = {};
    fields.partial = false;
  }
  builder.update(map, fields.state());
}

/// Whether the recipe copies bits, into memory that the program cannot free.
bool copiesBits(PrivateOp recipe) {
  return recipe.firstprivate() && !recipe.byValue() && !anyOpIn(recipe, [&](Op op) {
           // An allocatable's `init` tests whether the original is allocated.
           const bool branches = op.is<CondBrOp>() && op.block().region() == recipe.init();
           const StringRef callee = op.as<CallOp>().callee().symbol().str();
           return branches || (op.is<CallOp>() &&
                               !llvm::is_contained({"malloc", "free", "_FortranAAssign"}, callee));
         });
}

void dropRecipe(Builder &builder, TargetOp target, size_t index) {
  const Value own = target.privateVarsArguments()[index];
  const Value copy = target.mapsArguments().lookup(target.privateMaps()[index]);
  target.walk([&](Op op) {
    builder.replaceOperands(op, [&](Value old) { return old == own ? copy : old; });
  });
  const Block entry = target.body().entry();
  const size_t place = std::distance(entry.arguments().begin(), llvm::find(entry.arguments(), own));
  TargetOperands fields = target.operands();
  fields.privateSyms.erase(fields.privateSyms.begin() + index);
  fields.privateVars.erase(fields.privateVars.begin() + index);
  fields.privateMaps.erase(fields.privateMaps.begin() + index);
  builder.eraseArgument(entry, place);
  builder.update(target, fields.state());
}

} // namespace

void copyPrivateOriginals(Builder &builder, TargetOp target) {
  if (target.privateMaps().size() != target.privateVars().size() ||
      target.privateSyms().size() != target.privateVars().size() || !target.allocators().empty())
    return;
  for (size_t index = target.privateMaps().size(); index-- > 0;) {
    const auto recipe = builder.module().lookup(target.privateSyms()[index]).as<PrivateOp>();
    const int64_t number = target.privateMaps()[index];
    const MapInfoOp map = number < 0 ? MapInfoOp() : mapOf(target.maps().lookup(number));
    const MapInfoOp data = mapOf(map.members()[0]);
    // flang's own maps for this purpose have no label, and its recipes' names start with `_Q`.
    if (!recipe.symbol().str().starts_with("_Q") || !map || !map.label().str().empty() ||
        map.members().size() != (data.pointerAddress() ? 1 : 0))
      continue;

    // A pointer's copy has nothing to free. Its target is mapped, as that of any other pointer.
    const bool isPointer = data && recipe.dealloc().empty();
    // A polymorphic descriptor stays mapped, since only a map translates its type for the device.
    setCopied(builder, map, !isPointer && !hasDynamicType(data));
    if (isPointer)
      continue;
    if (hasDynamicType(data))
      dropCopyBack(builder, data);
    else if (data)
      setCopied(builder, data, true);
    if (data && ignoresOriginal(recipe))
      mapNothing(builder, data);
    if (copiesBits(recipe) && target.privateVarsArguments().lookup(index))
      dropRecipe(builder, target, index);
  }
}

} // namespace davit::importer
