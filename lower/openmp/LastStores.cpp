#include "lower/openmp/LastStores.h"

#include "analysis/Constructs.h"
#include "lower/openmp/Recipes.h"
#include "lower/openmp/StoreStamps.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Site.h"

namespace davit {
namespace {

/// Whether OpenMP lets one thread take all iterations of the construct, or of its composite.
bool leavesScheduleOpen(Op construct) {
  Op op = topOfComposite(construct);
  for (bool isShared = false; op.has(Trait::LoopWrapper); op = wrappedBy(op)) {
    const ScheduleKind kind = ScheduleClause(op).schedule();
    isShared |= op.is<WsloopOp>();
    if (kind == ScheduleKind::Static || kind == ScheduleKind::Runtime || OrderedClause(op) ||
        op.is<DistributeOp>() || (isShared && isInscan(op)) ||
        OrderClause(op).orderModifier() == OrderModifier::Reproducible)
      return false;
  }
  return true;
}

} // namespace

LastStores::LastStores(FunctionLowering &lowering, Op construct, Level sharedBy, LastStores *outer)
    : fn(lowering), op(construct), level(sharedBy),
      mayUseOneThread(level == Level::Thread || leavesScheduleOpen(construct)),
      marker(createWatchMarker(fn, construct)) {
  if (outer) {
    clock = outer->clock;
    blindness = outer->blindness;
    return;
  }
  clock = fn.slotWith(fn.b.getInt64(0), "iteration");
  blindness = fn.b.CreateStore(fn.b.getFalse(), fn.slot(fn.b.getInt1Ty(), "blind"));
}

llvm::Value *LastStores::isBlind() {
  return fn.b.CreateLoad(fn.b.getInt1Ty(), blindness->getPointerOperand());
}

llvm::Value *LastStores::add(PrivateOp recipe, llvm::Value *original, llvm::Value *own) {
  if (!recipe.firstprivate())
    fn.emitIf(isBlind(), [&] { assign(fn, recipe, original, own); });
  variables.push_back({recipe, original, own, fn.slot(fn.b.getInt64Ty(), "stamp")});
  copiesReady = fn.b.CreateStore(fn.b.getInt64(0), variables.back().stamp);
  return Watch{marker, own, variables.back().stamp, clock, !recipe.init().empty()}.mark(fn.b);
}

void LastStores::beginIteration(llvm::Value *number) {
  clockTicks.push_back(fn.b.CreateStore(fn.b.CreateAdd(number, fn.b.getInt64(1)), clock));
}

llvm::Value *LastStores::needsOneThread() { return mayUseOneThread ? isBlind() : fn.b.getFalse(); }

// Compares the copy with its earlier value before each iteration, and after the last.
void LastStores::stampChanges(const Variable &variable) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = fn.type(variable.recipe.type()), *i64 = b.getInt64Ty();
  llvm::Value *before = fn.slot(type, "before"), *size = b.getInt64(fn.module.sizeOf(type));
  const auto remember = [&] { b.CreateMemCpy(before, {}, variable.own, {}, size); };
  const auto compare = [&] {
    llvm::Value *order = callRuntime(fn, "memcmp", {before, variable.own, size});
    llvm::Value *old = b.CreateLoad(i64, variable.stamp), *now = b.CreateLoad(i64, clock);
    b.CreateStore(b.CreateSelect(b.CreateIsNull(order), old, now), variable.stamp);
    remember();
  };
  compare();
  const llvm::IRBuilderBase::InsertPointGuard comeBack(b);
  b.SetInsertPoint(copiesReady);
  remember();
  for (llvm::Instruction *tick : clockTicks) {
    b.SetInsertPoint(tick);
    compare();
  }
}

void LastStores::copyOutIfLatest(const Variable &variable) {
  llvm::Type *i64 = fn.b.getInt64Ty();
  llvm::Value *latest = fn.slotWith(fn.b.getInt64(0), "latest"); // the highest stamp copied out
  const auto copyIfLater = [&] {
    llvm::Value *stamp = fn.b.CreateLoad(i64, variable.stamp);
    fn.emitIf(fn.b.CreateICmpUGT(stamp, fn.b.CreateLoad(i64, latest)), [&] {
      fn.b.CreateStore(stamp, latest);
      fn.b.CreateStore(stamp, clock); // for the original, if that is an outer wrapper's copy
      assign(fn, variable.recipe, variable.own, variable.original);
    });
  };
  if (level == Level::Thread)
    return copyIfLater();
  latest = broadcastFromPrimary(fn, op, latest);
  emitLocked(fn, op, reductionLock(fn), copyIfLater);
  emitBarrier(fn, op);
}

void LastStores::copyOut() {
  // While fragments are being lowered, a function that looks finished may yet get one, which a
  // copy would lack. So one thread is the surer way, where the loop allows it.
  if (!stampStores(fn.module, *marker, !fn.module.part<Site>().host || !mayUseOneThread)) {
    blindness->setOperand(0, fn.b.getTrue());
    if (!mayUseOneThread)
      fn.module.diagnostics.warning(
          op.location(),
          "the address of a conditional lastprivate variable goes to code that Davit cannot see, "
          "where in this loop only an assignment that changes its value counts");
    for (const Variable &variable : variables)
      if (mayUseOneThread)
        fn.b.CreateStore(fn.b.CreateLoad(fn.b.getInt64Ty(), clock), variable.stamp);
      else
        stampChanges(variable);
  }
  for (const Variable &variable : variables)
    copyOutIfLatest(variable);
}

} // namespace davit
