// The index of a `loop` construct is lastprivate. flang turns the construct into `simd`, `do` or
// `distribute`, and leaves the index private.
//
// The final value can be computed from the bounds, so each thread stores it before the loop. This
// adds no work to the iterations, and all threads store the same value.
#include "ir/import/flang/Mends.h"

namespace davit::importer {
namespace {

struct Privatized {
  Value original;
  Symbol recipe;
  /// flang names a recipe after its variable: `_QFmainEi_private_i32`.
  StringRef name() const { return recipe.str().rsplit('E').second.rsplit("_private_").first; }
};

class Mender {
public:
  Mender(Builder &output, Op function) : builder(output) {
    function.walk([&](Op op) { note(op); });
  }

  void run(llvm::function_ref<bool(Location, StringRef)> isLastprivate);

private:
  void note(Op op);
  void storeFinalValue(LoopNestOp nest, size_t dimension, Value variable, Type type);

  Builder &builder;
  llvm::SmallVector<LoopNestOp> nests;
  /// The original and the privatizer of each private copy.
  llvm::DenseMap<Value, Privatized> copies;
  /// For each stored value, the address of its first store.
  llvm::DenseMap<Value, Value> addresses;
  /// The variables that die with their function or region, and the variables that may be read. A
  /// local index that is never read needs no final value.
  llvm::DenseSet<Value> locals, read;
};

void Mender::note(Op op) {
  if (const auto nest = op.as<LoopNestOp>())
    nests.push_back(nest);
  if (op.is<AllocaOp>())
    locals.insert(op.result());
  if (const auto target = op.as<TargetOp>())
    for (const auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
      if (argument && mapOf(map).byCopy())
        locals.insert(argument);

  llvm::SmallDenseSet<Value> unread;
  const PrivateClause clause(op);
  for (const auto [recipe, variable, copy] :
       llvm::zip(clause.privateSyms(), clause.privateVars(), clause.privateVarsArguments())) {
    copies[copy] = {variable, recipe};
    locals.insert(copy);
    if (!builder.module().lookup(recipe).as<PrivateOp>().firstprivate())
      unread.insert(variable);
  }
  if (const auto store = op.as<StoreOp>()) {
    addresses.try_emplace(store.value(), store.address());
    unread.insert(store.address());
  }
  op.forEachOperand([&](Value operand) {
    if (!unread.contains(operand))
      read.insert(operand);
  });
}

void Mender::storeFinalValue(LoopNestOp nest, size_t dimension, Value variable, Type type) {
  builder.setInsertionPointBefore(topOfComposite(nest));
  builder.setLocation(nest.location());
  const Value lower = nest.lowerBounds()[dimension], step = nest.steps()[dimension];
  const Value span =
      builder.createAdd(builder.createSub(nest.upperBounds()[dimension], lower), step);
  const Value count = builder.createSDiv(span, step);
  const Value runs = builder.createICmp(IntPredicate::Sgt, count, builder.integer(count.type(), 0));
  Value last =
      builder.createSelect(runs, builder.createAdd(lower, builder.createMul(count, step)), lower);
  if (type != last.type() && type.is(Type::Integer) && last.type().is(Type::Integer))
    last = type.bits() < last.type().bits() ? builder.createTrunc(last, type)
                                            : builder.createSExt(last, type);
  builder.createStore(last, variable);
}

void Mender::run(llvm::function_ref<bool(Location, StringRef)> isLastprivate) {
  for (const LoopNestOp nest : nests) {
    const Block body = nest.region(0).entry();
    for (const auto [dimension, counter] : llvm::enumerate(body.arguments())) {
      // The loop's counter may be truncated or extended before it is stored in the index.
      Value value = counter;
      for (const Op op : body.ops())
        if (!addresses.contains(value) &&
            (op.as<TruncOp>().value() == value || op.as<SExtOp>().value() == value))
          value = op.result();
      const Privatized index = copies.lookup(addresses.lookup(value));
      if (index.original && (read.contains(index.original) || !locals.contains(index.original)) &&
          isLastprivate(nest.location(), index.name()))
        storeFinalValue(nest, dimension, index.original, value.type());
    }
  }
}

} // namespace

void mendLoopIndices(Module &module, llvm::function_ref<bool(Location, StringRef)> isLastprivate) {
  Builder builder(module);
  for (const Op op : module.ops())
    if (op.is<FuncOp>())
      Mender(builder, op).run(isLastprivate);
}

} // namespace davit::importer
