#include "lower/openmp/Recipes.h"

#include "ir/Queries.h"
#include "lower/openmp/Atomics.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Runtime.h"

namespace davit {
namespace {

bool usesFirstArgument(Region region) {
  const Value argument = region.entry().arguments()[0];
  bool used = false;
  region.owner().walk(
      [&](Op op) { op.forEachOperand([&](Value operand) { used |= operand == argument; }); });
  return used;
}

/// Null unless the op is a `memcpy`.
Value sourceOfCopy(Op op) {
  const auto call = op.as<IntrinsicOp>();
  const bool isCopy = call.intrinsic().str() == "llvm.memcpy" && call.arguments().size() > 1;
  return isCopy ? call.arguments()[1] : Value();
}

/// Whether the region only reads through its first argument, which it may also yield.
bool onlyReadsFirstArgument(Region region) {
  llvm::SmallDenseSet<Value, 8> inside{region.entry().arguments()[0]};
  bool onlyReads = true;
  for (const Block block : region.reachableBlocks())
    for (const Op outer : block.ops())
      outer.walk([&](Op op) {
        const bool copiesFrom =
            sourceOfCopy(op) && !inside.contains(op.as<IntrinsicOp>().arguments()[0]);
        bool uses = false;
        op.forEachOperand([&](Value operand) { uses |= inside.contains(operand); });
        if (uses && op.is<GepOp>())
          inside.insert(op.result());
        else if (uses)
          onlyReads &= op.is<LoadOp>() || op.is<YieldOp>() || copiesFrom;
      });
  return onlyReads;
}

/// Says whether a recipe's `init` may read the data behind the descriptor that it gets, and not
/// just its shape.
class DataReads {
public:
  static bool anyIn(Region init) {
    DataReads reads;
    reads.kinds[init.entry().arguments()[0]] = Descriptor;
    bool found = false;
    for (const Block block : init.reachableBlocks())
      for (const Op outer : block.ops())
        outer.walk([&](Op op) { found |= reads.mayRead(op); });
    return found;
  }

private:
  /// A `Descriptor` is the descriptor's address or its value, or those of a copy.
  enum Kind : uint8_t { Other, Descriptor, Data };

  Kind of(Value value) const { return kinds.lookup(objectAt(value)); }

  bool mayRead(Op op) {
    Kind used = Other;
    op.forEachOperand([&](Value operand) { used = std::max(used, of(operand)); });
    if (used == Other || op.is<GepOp>() || op.is<ICmpOp>() || op.is<PtrToIntOp>())
      return false;
    if (const auto store = op.as<StoreOp>()) {
      if (of(store.value()) != Other)
        kinds[objectAt(store.address())] = Descriptor;
      return false;
    }
    if (const Value source = sourceOfCopy(op)) {
      if (of(source) == Descriptor)
        kinds[objectAt(op.as<IntrinsicOp>().arguments()[0])] = Descriptor;
      return of(source) == Data;
    }
    if (op.is<InsertValueOp>() || op.is<ExtractValueOp>() || (op.is<LoadOp>() && used != Data)) {
      const Type type = op.result().type();
      const bool isAggregate = type.is(Type::Struct) || type.is(Type::Array);
      kinds[op.result()] = type.is(Type::Pointer) ? Data : isAggregate ? Descriptor : Other;
      return false;
    }
    return !op.is<YieldOp>();
  }

  llvm::SmallDenseMap<Value, Kind, 8> kinds;
};

void combineAtomically(FunctionLowering &fn, Op construct, const Reduction &reduction) {
  const DeclareReductionOp recipe = reduction.recipe;
  llvm::Value *share = fn.b.CreateLoad(fn.type(recipe.type()), reduction.own);
  const List<Value> arguments = recipe.combiner().entry().arguments();
  fn.bind(arguments[1], share);
  // The barrier or join that follows every reduction orders it.
  const AtomicAccess access{construct, share->getType(), reduction.original,
                            llvm::AtomicOrdering::Monotonic};
  emitAtomicUpdate(fn, access, recipe.combiner(), [&](llvm::Value *current) {
    return fn.inlineRecipe(recipe.combiner(), {current, share}, current);
  });
}

} // namespace

llvm::Value *initializePrivate(FunctionLowering &fn, PrivateOp recipe, llvm::Value *original,
                               llvm::Value *storage) {
  llvm::Value *own = recipe.byValue() ? llvm::PoisonValue::get(original->getType()) : storage;
  if (!recipe.init().empty())
    own = fn.inlineRecipe(recipe.init(), {original, own}, own);
  return recipe.firstprivate() ? assign(fn, recipe, original, own) : own;
}

llvm::Value *assign(FunctionLowering &fn, Op copier, llvm::Value *from, llvm::Value *to) {
  if (auto function = copier.as<FuncOp>()) {
    fn.b.CreateCall(fn.module.functionType(function.type()), fn.module.symbol(function.name()),
                    {to, from})
        ->setCallingConv(function.callingConvention());
    return to;
  }
  const auto recipe = copier.as<PrivateOp>();
  if (!recipe.copy().empty())
    return fn.inlineRecipe(recipe.copy(), {from, to}, to);
  if (recipe.byValue())
    return from;
  llvm::Type *type = fn.type(recipe.type());
  if (type->isAggregateType())
    fn.b.CreateMemCpy(to, {}, from, {}, fn.module.sizeOf(type));
  else
    fn.b.CreateStore(fn.b.CreateLoad(type, from), to);
  return to;
}

void destroyPrivate(FunctionLowering &fn, PrivateOp recipe, llvm::Value *own) {
  if (!recipe.dealloc().empty())
    fn.inlineRecipe(recipe.dealloc(), {own});
}

void refuseCopyOnStack(FunctionLowering &fn, Op construct, Region init) {
  for (const Block block : init.reachableBlocks())
    for (const Op op : block.ops()) {
      const auto store = op.as<StoreOp>();
      const Value kept = store && objectAt(store.address()) == init.entry().arguments()[1]
                             ? store.value()
                             : op.as<YieldOp>().value();
      if (kept.definingOp().is<AllocaOp>())
        return fn.error(construct, "the copies for tasks outlive the 'init' of '@" +
                                       init.owner().symbol().str() +
                                       "', so their memory cannot come from its 'alloca'");
    }
}

llvm::Value *initializeReduction(FunctionLowering &fn, DeclareReductionOp recipe,
                                 llvm::Value *original, llvm::Value *storage) {
  if (recipe.byRef())
    return fn.inlineRecipe(recipe.init(), {original, storage}, storage);
  // Others may be combining into the original already, so it is read only if the recipe asks.
  llvm::Type *type = fn.type(recipe.type());
  llvm::Value *nothing = llvm::PoisonValue::get(type);
  llvm::Value *mold = usesFirstArgument(recipe.init()) ? fn.b.CreateLoad(type, original) : nothing;
  fn.b.CreateStore(fn.inlineRecipe(recipe.init(), {mold, nothing}, nothing), storage);
  return storage;
}

bool isDescriptor(DeclareReductionOp recipe) {
  return recipe.byRef() && onlyReadsFirstArgument(recipe.combiner());
}

bool startsFromOriginal(DeclareReductionOp recipe) {
  return usesFirstArgument(recipe.init()) &&
         (!isDescriptor(recipe) || DataReads::anyIn(recipe.init()));
}

void combineInto(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *into,
                 llvm::Value *from) {
  if (recipe.byRef()) {
    fn.inlineRecipe(recipe.combiner(), {into, from}, into);
    return;
  }
  llvm::Type *type = fn.type(recipe.type());
  llvm::Value *lhs = fn.b.CreateLoad(type, into), *rhs = fn.b.CreateLoad(type, from);
  fn.b.CreateStore(fn.inlineRecipe(recipe.combiner(), {lhs, rhs}, lhs), into);
}

void destroyReduction(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *own) {
  if (!recipe.cleanup().empty())
    fn.inlineRecipe(recipe.cleanup(),
                    {recipe.byRef() ? own : fn.b.CreateLoad(fn.type(recipe.type()), own)});
}

llvm::Value *reductionLock(FunctionLowering &fn) {
  return fn.module.commonGlobal(lockType(fn), "__davit_reduction_lock");
}

// One atomic operation for each thread costs less than the runtime's reduction, which is a barrier.
void Platform::combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
                       Level) {
  for (const Reduction &reduction : reductions) {
    const DeclareReductionOp recipe = reduction.recipe;
    if (!recipe.atomic().empty()) {
      fn.inlineRecipe(recipe.atomic(), {reduction.original, reduction.own});
    } else if (!recipe.byRef() && isLockFree(fn, fn.type(recipe.type()))) {
      combineAtomically(fn, construct, reduction);
    } else {
      emitLocked(fn, construct, reductionLock(fn),
                 [&] { combineInto(fn, recipe, reduction.original, reduction.own); });
    }
  }
}

} // namespace davit
