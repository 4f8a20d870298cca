// Maps and the bounds of array sections.
#include "ir/import/OpenMpOps.h"

namespace davit::importer {
namespace {

/// flang maps strings as bytes, with one more dimension for the characters. It puts that one last
/// though it varies fastest, and gives it an extent that is one too small. Here the characters
/// become part of the type.
void mendCharacterBounds(Builder &builder, MapInfoOp map) {
  MapInfoOperands fields = map.operands();
  const auto last = fields.bounds.back().definingOp().as<MapBoundsOp>();
  const std::optional<int64_t> upper = last.upper().integer();
  if (!upper || last.lower().integer() != 0 || last.extent().integer() != upper)
    return;
  fields.bounds.pop_back();
  // Where the length is not a constant, the strides of the other dimensions cover it.
  // The struct keeps the other bounds from being taken for those of this array.
  Module &module = builder.module();
  if (*upper >= 0 && *upper < UINT32_MAX)
    fields.type = module.structType(module.arrayType(fields.type, *upper + 1));
  builder.update(map, fields.state());
}

} // namespace

// MLIR may leave out the lower bound, and give an extent in place of the upper one.
void readMapBounds(OpReader &op) {
  const auto groups = op.segments(5);
  op.takeOperands();
  op.takeProperties();
  const llvm::ArrayRef<Value> given = groups[1].empty() ? groups[2] : groups[1];
  if (given.empty() || !given[0].type().is(Type::Integer))
    return op.fail("bounds need an integer upper bound or extent");
  const Type type = given[0].type();
  const Value lower = groups[0].empty() ? op.builder.integer(type, 0) : groups[0][0];
  op.set("lower", lower);
  if (groups[1].empty())
    op.set("upper",
           makeBinary<SubOperands>(op.builder, makeBinary<AddOperands>(op.builder, lower, given[0]),
                                   op.builder.integer(type, 1)));
  op.create();
}

void readMapInfo(OpReader &op) {
  const auto map = op.translate().as<MapInfoOp>();
  if (map && map.type() == op.module.integerType(8) && !map.bounds().empty())
    mendCharacterBounds(op.builder, map);
}

} // namespace davit::importer
