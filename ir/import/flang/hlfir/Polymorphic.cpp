// To make a private copy of a polymorphic variable, and to map one, flang goes by its declared
// type. So the copy has the wrong dynamic type, and the device lacks the components that the right
// one adds. The descriptor has both the type and its size.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/Support/FormatVariadic.h>

namespace davit::hlfir {
namespace {

/// Whether the map is of the data that a polymorphic descriptor points to.
bool mapsPolymorphicData(const Hlfir &hlfir, const FirOp &map) {
  const llvm::ArrayRef<FirValue> pointer = map.segment(MapPointer);
  const FirOp *address = hlfir.definition(pointer.empty() ? map.operands[0] : pointer[0]);
  if (address && address->name == "fir.load")
    address = hlfir.definition(address->operands[0]);
  return address && address->name == "fir.box_offset" &&
         FirType(address->operands[0].type).isPolymorphic();
}

/// The recipes now read the descriptors of their originals, so a target region must map them all.
void mapOriginals(Hlfir &hlfir, const FirOp &target) {
  const llvm::ArrayRef<FirValue> originals = target.segment(TargetPrivates);
  llvm::SmallVector<int64_t> numbers = target.properties.peek("private_maps").integers();
  numbers.resize(originals.size(), -1);
  llvm::SmallVector<FirValue> maps;
  FirBuilder builder = FirBuilder::before(hlfir, target);
  for (const auto [original, number] : llvm::zip_equal(originals, numbers)) {
    const FirType type(original.type);
    if (number >= 0 || !type.isPolymorphic() || type.isPointer())
      continue;
    number = int64_t(target.segment(TargetMaps).size() + maps.size());
    const FirValue data = builder.mapData(original, "");
    maps.append({builder.map(original, {}, data, type.box, ", members_index = [[0]]"), data});
  }
  if (maps.empty())
    return;
  FirBuilder::addMaps(hlfir, target, maps);
  const std::string list = llvm::formatv("array<i64: {0}>", llvm::iterator_range(numbers));
  if (target.has("private_maps"))
    hlfir.replace(target.property("private_maps"), list);
  else
    hlfir.replace(target.property("private_syms").take_back(0), ", private_maps = " + list);
}

} // namespace

void keepDynamicTypeOfPrivates(Hlfir &hlfir) {
  for (const FirOp &recipe : hlfir.opsNamed("omp.private")) {
    const FirType type(recipe.property("type"));
    if (!type.isPolymorphic() || type.isPointer())
      continue;
    const FirRegion &init = recipe.regions[0];
    for (const FirOp *op : llvm::drop_end(init.ops))
      hlfir.erase(*op);
    FirBuilder::before(hlfir, *init.ops.back()).allocateLike(init.arguments[0], init.arguments[1]);
  }
  for (const FirOp &target : hlfir.opsNamed("omp.target"))
    mapOriginals(hlfir, target);
}

// This marker type tells the importer to take the size from the descriptor; see ir/DynamicTypes.h.
void mapDynamicTypes(Hlfir &hlfir) {
  for (const FirOp &map : hlfir.opsNamed("omp.map.info"))
    if (mapsPolymorphicData(hlfir, map))
      hlfir.replace(map.property("var_type"), "tuple<!fir.array<0x!fir.ref<i8>>>");
}

} // namespace davit::hlfir
