#include "lower/openmp/Recipes.h"

#include "analysis/Constructs.h"
#include "analysis/Reductions.h"
#include "ir/Queries.h"
#include "lower/openmp/Atomics.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Surroundings.h"

#include <llvm/Support/SaveAndRestore.h>

namespace davit {
namespace {

void combineAtomically(FunctionLowering &fn, const Reduction &reduction) {
  const DeclareReductionOp recipe = reduction.recipe;
  llvm::Value *share = fn.b.CreateLoad(fn.type(recipe.type()), reduction.own);
  const List<Value> arguments = recipe.combiner().entry().arguments();
  fn.bind(arguments[1], share);
  // The barrier or join that follows every reduction orders it.
  const AtomicAccess access{share->getType(), reduction.original, llvm::AtomicOrdering::Monotonic};
  emitAtomicUpdate(fn, access, recipe.combiner(), [&](llvm::Value *current) {
    return inlineRecipe(fn, recipe.combiner(), {current, share}, current);
  });
}

} // namespace

llvm::Value *inlineRecipe(FunctionLowering &fn, Region region,
                          llvm::ArrayRef<llvm::Value *> arguments, llvm::Value *fallback) {
  // The recipe's constructs are orphans, as in a callee, so no cancellation leaves it half done.
  const llvm::SaveAndRestore<Team *> noTeam(around(fn).team, nullptr);
  const llvm::SaveAndRestore noEnclosing(around(fn).enclosing, {});
  const llvm::SaveAndRestore inlining(fn.module.isInlining, true);
  return fn.lowerRegion(region, arguments, fallback);
}

llvm::Value *initializePrivate(FunctionLowering &fn, PrivateOp recipe, llvm::Value *original,
                               llvm::Value *storage) {
  llvm::Value *own = recipe.byValue() ? llvm::PoisonValue::get(original->getType()) : storage;
  own = inlineRecipe(fn, recipe.init(), {original, own}, own);
  return recipe.firstprivate() ? assign(fn, recipe, original, own) : own;
}

llvm::Value *assign(FunctionLowering &fn, Op copier, llvm::Value *from, llvm::Value *to) {
  if (auto function = copier.as<FuncOp>()) {
    fn.b.CreateCall(fn.module.types.function(function.type()),
                    fn.module.symbols.get(function.name()), {to, from})
        ->setCallingConv(function.callingConvention());
    return to;
  }
  const auto recipe = copier.as<PrivateOp>();
  if (!recipe.copy().empty())
    return inlineRecipe(fn, recipe.copy(), {from, to}, to);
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
  inlineRecipe(fn, recipe.dealloc(), {own});
}

void refuseCopyOnStack(FunctionLowering &fn, Op construct, Region init) {
  const auto keepsSlot = [&](Op op) {
    const auto store = op.as<StoreOp>();
    const bool setsCopy = store && objectAt(store.address()) == init.entry().arguments()[1];
    return (setsCopy ? store.value() : op.as<YieldOp>().value()).definingOp().is<AllocaOp>();
  };
  if (findInside(init, keepsSlot))
    fn.error(construct, "the copies for tasks outlive the 'init' of '@" +
                            init.owner().symbol().str() +
                            "', so their memory cannot come from its 'alloca'");
}

llvm::Value *initializeReduction(FunctionLowering &fn, DeclareReductionOp recipe,
                                 llvm::Value *original, llvm::Value *storage) {
  llvm::Type *type = fn.type(recipe.type());
  if (!storage)
    storage = fn.slot(type);
  if (recipe.byRef())
    return inlineRecipe(fn, recipe.init(), {original, storage}, storage);
  // Others may be combining into the original already, so it is read only if the recipe asks.
  llvm::Value *nothing = llvm::PoisonValue::get(type);
  llvm::Value *mold =
      initUsesOriginal(fn.module.analysis, recipe) ? fn.b.CreateLoad(type, original) : nothing;
  fn.b.CreateStore(inlineRecipe(fn, recipe.init(), {mold, nothing}, nothing), storage);
  return storage;
}

void combineInto(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *into,
                 llvm::Value *from) {
  if (recipe.byRef()) {
    inlineRecipe(fn, recipe.combiner(), {into, from}, into);
    return;
  }
  llvm::Type *type = fn.type(recipe.type());
  llvm::Value *lhs = fn.b.CreateLoad(type, into), *rhs = fn.b.CreateLoad(type, from);
  fn.b.CreateStore(inlineRecipe(fn, recipe.combiner(), {lhs, rhs}, lhs), into);
}

void destroyReduction(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *own) {
  if (!recipe.cleanup().empty())
    inlineRecipe(fn, recipe.cleanup(),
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
    if (!recipe.atomic().empty())
      inlineRecipe(fn, recipe.atomic(), {reduction.original, reduction.own});
    else if (!recipe.byRef() && isLockFree(fn, fn.type(recipe.type())))
      combineAtomically(fn, reduction);
    else
      emitLocked(fn, construct, reductionLock(fn),
                 [&] { combineInto(fn, recipe, reduction.original, reduction.own); });
  }
}

} // namespace davit
