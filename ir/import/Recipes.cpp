// OpenMP's top-level ops: how to privatize, reduce and map, and the names of critical regions.
#include "ir/import/OpReader.h"

namespace davit::importer {
namespace {

void takeNameAndType(OpReader &op, Type type) {
  op.set("name", op.module.symbol(op.require("sym_name").string()));
  op.set("type", type);
  // Davit works out for itself which recipes a device needs.
  op.syntax.properties.ignore({"omp.declare_target"});
  op.takeProperties();
}

void readPrivatizer(OpReader &op) {
  takeNameAndType(op, op.types.read(op.require("type")));
  for (const StringRef region : op.syntax.regions)
    if (const auto arguments = entryArguments(op.source, region); !arguments.empty())
      op.set("byValue", !op.types.read(arguments[0].type).is(Type::Pointer));
  const Op recipe = op.create();
  for (unsigned index = 0; index < 3; ++index)
    op.readRegion(op.syntax.regions[index], recipe, index);
}

/// The type that a reduction's `alloc` region reserves. Davit does the allocating itself.
Type allocatedType(OpReader &op, StringRef region) {
  Cursor cursor(op.source, region);
  llvm::SmallVector<BlockArgument> arguments;
  if (cursor.peek() == '^')
    readBlockLabel(cursor, arguments);
  Type type;
  llvm::DenseMap<StringRef, Attr> constants;
  for (GenericOp inner(op.source); !cursor.atEnd();) {
    inner.read(cursor);
    if (inner.name == "llvm.mlir.constant" && inner.results.size() == 1) {
      constants[inner.results[0].name] = inner.properties.take("value");
    } else if (inner.name == "llvm.alloca" && !type && inner.operands.size() == 1 &&
               constants.lookup(inner.operands[0].name) && inner.properties.peek("elem_type")) {
      const uint32_t count = constants.lookup(inner.operands[0].name).natural();
      type = op.types.read(inner.properties.take("elem_type"));
      type = count == 1 ? type : op.module.arrayType(type, count);
    } else if (inner.name != "omp.yield" || !type) {
      inner.fail("the 'alloc' region of a reduction may only reserve one variable of fixed size");
    }
  }
  return type;
}

/// MLIR's `data_ptr_ptr` region yields the address of a pointer; Davit's `key` yields the pointer.
void loadYielded(Builder &builder, Region region) {
  for (const Block block : region.blocks()) {
    const auto yield = block.back().as<YieldOp>();
    if (!yield)
      continue;
    builder.setInsertionPointBefore(yield);
    const Value key = builder.createLoad(builder.module().pointerType(), yield.value());
    edit(builder, yield, [&](auto &fields) { fields.value = key; });
  }
  builder.setInsertionPointToEnd({});
}

void readReduction(OpReader &op) {
  enum : uint8_t { Alloc, Init, Combiner, Atomic, Cleanup, DataPointer, Count };
  if (!op.hasRegions(Count))
    return;
  const llvm::ArrayRef<StringRef> regions = op.syntax.regions;
  const Type type = op.types.read(op.require("type"));
  const Type allocated = allocatedType(op, regions[Alloc]);
  op.set("byRef", type.is(Type::Pointer));
  // MLIR needs this type to move the data between a GPU's threads; Davit does not.
  op.take("byref_element_type");
  takeNameAndType(op, allocated ? allocated : type);
  const Op recipe = op.create();
  op.readRegion(regions[Init], recipe, 0, allocated ? 2 : 1);
  for (const unsigned index : {Combiner, Atomic, Cleanup, DataPointer})
    op.readRegion(regions[index], recipe, index - Init); // Davit has no `alloc` region
  if (!op.failed())
    loadYielded(op.builder, recipe.as<DeclareReductionOp>().key());
}

void readMapper(OpReader &op) {
  takeNameAndType(op, op.types.read(op.require("type")));
  const Op mapper = op.create();
  op.readRegion(op.syntax.regions[0], mapper, 0);
  op.closeRegion(mapper.region(0));
}

void readCriticalName(OpReader &op) {
  const Name name = op.module.name(op.require("sym_name").string());
  op.importer.references.criticalHints[name.word()] = op.take("hint").integer();
}

constexpr OpRule rules[] = {
    {"omp.private", OpCode::Private, "", readPrivatizer, /*regions=*/3},
    {"omp.declare_reduction", OpCode::DeclareReduction, "", readReduction},
    {"omp.declare_mapper", OpCode::DeclareMapper, "", readMapper, /*regions=*/1},
    {"omp.critical.declare", OpCode::Requires, "", readCriticalName},
};

} // namespace

std::span<const OpRule> recipeRules() { return rules; }

void resolveCriticalHints(Importer &importer) {
  for (const CriticalOp critical : importer.references.criticals) {
    const int64_t hint = importer.references.criticalHints.lookup(critical.lockName().word());
    edit(importer.builder, critical, [&](auto &fields) { fields.hint = hint; });
  }
}

} // namespace davit::importer
