#include "lower/openmp/Recipes.h"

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

/// Whether the region only reads through its first argument, which it may also yield.
bool onlyReadsFirstArgument(Region region) {
  llvm::SmallDenseSet<Value, 8> inside{region.entry().arguments()[0]};
  bool onlyReads = true;
  for (const Block block : region.reachableBlocks())
    for (const Op outer : block.ops())
      outer.walk([&](Op op) {
        const auto intrinsic = op.as<IntrinsicOp>();
        const bool copiesFrom = intrinsic && intrinsic.intrinsic().str() == "llvm.memcpy" &&
                                !intrinsic.arguments().empty() &&
                                !inside.contains(intrinsic.arguments()[0]);
        bool uses = false;
        op.forEachOperand([&](Value operand) { uses |= inside.contains(operand); });
        if (uses && op.is<GepOp>())
          inside.insert(op.result());
        else if (uses)
          onlyReads &= op.is<LoadOp>() || op.is<YieldOp>() || copiesFrom;
      });
  return onlyReads;
}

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
  const auto isInCopy = [&](Value address) {
    while (const auto part = address.definingOp().as<GepOp>())
      address = part.base();
    return address == init.entry().arguments()[1];
  };
  for (const Block block : init.reachableBlocks())
    for (const Op op : block.ops()) {
      const auto store = op.as<StoreOp>();
      const Value kept =
          store && isInCopy(store.address()) ? store.value() : op.as<YieldOp>().value();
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

// A by-reference variable that the combiner only reads is a descriptor, which gives `init` a shape.
bool startsFromOriginal(DeclareReductionOp recipe) {
  return usesFirstArgument(recipe.init()) &&
         !(recipe.byRef() && onlyReadsFirstArgument(recipe.combiner()));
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
