// For `private` and `firstprivate` on `target`, flang maps the original in both directions, and has
// a recipe copy it on the device. So the region would start from an older value that is present
// there, and a deferred one from a later value, and both would write to the original.
//
// Here the original goes by copy. Where that is all that the recipe would do, the recipe is
// dropped, which spares a GPU's teams an allocation each.

#include "ir/DynamicTypes.h"
#include "ir/Queries.h"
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
  bool isPlain = recipe.firstprivate() && !recipe.byValue();
  recipe.walk([&](Op op) {
    // An allocatable's `init` tests whether the original is allocated.
    const bool branches = op.is<CondBrOp>() && op.block().region() == recipe.init();
    const StringRef callee = op.as<CallOp>().callee().symbol().str();
    isPlain &= !branches && (!op.is<CallOp>() ||
                             llvm::is_contained({"malloc", "free", "_FortranAAssign"}, callee));
  });
  return isPlain;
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
    // flang gives these maps no name, and its recipes the names of its variables.
    if (!recipe.symbol().str().starts_with("_Q") || !map || !map.label().str().empty() ||
        map.members().size() != (data.pointerAddress() ? 1 : 0))
      continue;

    // A pointer's copy has nothing to free. Its target is mapped, as that of any other pointer.
    const bool isPointer = data && recipe.dealloc().empty();
    // Only a descriptor that is mapped gets the device's description of a dynamic type.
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
