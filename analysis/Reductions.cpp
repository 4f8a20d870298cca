#include "analysis/Reductions.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"

namespace davit {
namespace {

/// Says whether a recipe's `init` may read the data behind the descriptor that it gets, and not
/// just its shape.
class DataReads {
public:
  bool anyIn(Region init) {
    kinds[init.entry().arguments()[0]] = Descriptor;
    const auto reads = [&](Op op) { return mayRead(op); };
    return bool(findInside(init, [&](Op outer) { return anyOpIn(outer, reads); }));
  }

private:
  /// A `Descriptor` is the descriptor's address or its value, or those of a copy.
  enum Kind : uint8_t { Other, Descriptor, Data };

  Kind of(Value value) const { return kinds.lookup(objectAt(value)); }

  bool mayRead(Op op) {
    Kind used = Other;
    op.forEachOperand([&](Value operand) { used = std::max(used, of(operand)); });
    if (used == Other || isAnyOf<GepOp, ICmpOp, PtrToIntOp>(op))
      return false;
    if (const auto store = op.as<StoreOp>()) {
      if (of(store.value()) != Other)
        kinds[objectAt(store.address())] = Descriptor;
      return false;
    }
    if (const Value source = bulkSource(op)) {
      if (of(source) == Descriptor)
        kinds[objectAt(bulkDestination(op))] = Descriptor;
      return of(source) == Data;
    }
    if (isAnyOf<InsertValueOp, ExtractValueOp>(op) || (op.is<LoadOp>() && used != Data)) {
      const Type type = op.result().type();
      const bool isAggregate = type.is(Type::Struct) || type.is(Type::Array);
      kinds[op.result()] = type.is(Type::Pointer) ? Data : isAggregate ? Descriptor : Other;
      return false;
    }
    return !op.is<YieldOp>();
  }

  llvm::SmallDenseMap<Value, Kind, 8> kinds;
};

AddressUseSet usesOfOriginal(ModuleAnalysis &analysis, Region region) {
  return analysis.addressUses().of(region.entry().arguments()[0]);
}

} // namespace

bool initUsesOriginal(ModuleAnalysis &analysis, DeclareReductionOp recipe) {
  return !usesOfOriginal(analysis, recipe.init()).empty();
}

bool isDescriptor(ModuleAnalysis &analysis, DeclareReductionOp recipe) {
  return recipe.byRef() && !usesOfOriginal(analysis, recipe.combiner())
                                .hasAny({AddressUse::Written, AddressUse::Escapes});
}

bool startsFromOriginal(ModuleAnalysis &analysis, DeclareReductionOp recipe) {
  return initUsesOriginal(analysis, recipe) &&
         (!isDescriptor(analysis, recipe) || DataReads().anyIn(recipe.init()));
}

} // namespace davit
