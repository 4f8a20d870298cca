#include "lower/openmp/DataSharing.h"

#include "lower/openmp/Runtime.h"
#include "lower/openmp/TaskReductions.h"
#include "lower/openmp/Team.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace davit {
namespace {

Type typeOf(Op recipe) {
  return recipe.is<PrivateOp>() ? recipe.as<PrivateOp>().type()
                                : recipe.as<DeclareReductionOp>().type();
}

Reduction reductionOf(const DataSharing::Variable &variable) {
  return {variable.recipe.as<DeclareReductionOp>(), variable.original, variable.copy.own};
}

bool readsOriginal(const DataSharing::Variable &reduction) {
  return startsFromOriginal(reduction.recipe.as<DeclareReductionOp>());
}

/// An op in the construct that assigns to `copy` where `stampStores` cannot follow it.
Op findHiddenStore(Op construct, Value copy) {
  Op found;
  construct.walk([&](Op op) {
    bool hidden = op.as<AtomicWriteOp>().address() == copy ||
                  op.as<AtomicUpdateOp>().address() == copy ||
                  op.as<AtomicCompareOp>().address() == copy;
    if (op.as<StoreOp>().address() == copy)
      for (Op outer = op.parent(); outer != construct; outer = outer.parent())
        hidden |= outer.has(Trait::Outlined);
    found = hidden && !found ? op : found;
  });
  return found;
}

} // namespace

DataSharing::DataSharing(FunctionLowering &lowering, Op construct, Level sharedBy)
    : fn(lowering), op(construct), level(sharedBy) {
  takePrivates();
  // The reductions of a taskloop are task reductions, whose copies the runtime keeps.
  if (!op.is<TaskloopOp>())
    takeReductions();
  takeAllocators();
}

void DataSharing::takePrivates() {
  const Module &ir = fn.module.ir;
  const auto first = fn.take<PrivateClause>(op);
  for (auto [name, operand, argument] :
       llvm::zip(first.privateSyms(), first.privateVars(), first.privateVarsArguments()))
    privateVariables.push_back({operand, argument, ir.lookup(name)});

  const auto last = fn.take<LastprivateClause>(op);
  for (size_t i = 0; i < last.lastprivateVars().size(); ++i) {
    Variable variable{last.lastprivateVars()[i], last.lastprivateVarsArguments()[i],
                      ir.lookup(last.lastprivateSyms()[i])};
    variable.isLast = true;
    if (last.lastprivateConditional()[i] && level == Level::League) {
      fn.error(op, "conditional lastprivate is not supported among teams or tasks");
    } else if (last.lastprivateConditional()[i]) {
      if (const Op store = findHiddenStore(op, variable.argument))
        fn.error(store, "a conditional lastprivate variable cannot be assigned atomically, or in a "
                        "nested task or parallel region");
      variable.stamp = fn.slot(fn.b.getInt64Ty(), "stamp");
      iteration = iteration ? iteration : fn.slot(fn.b.getInt64Ty(), "iteration");
    }
    privateVariables.push_back(variable);
  }
}

void DataSharing::takeReductions() {
  const auto clause = fn.take<ReductionClause>(op);
  for (auto [name, operand, argument] :
       llvm::zip(clause.reductionSyms(), clause.reductionVars(), clause.reductionVarsArguments()))
    reductionVariables.push_back({operand, argument, fn.module.ir.lookup(name)});
}

void DataSharing::takeAllocators() {
  const auto clause = fn.take<AllocateClause>(op);
  for (auto [index, operand] : llvm::enumerate(clause.allocateVars())) {
    bool found =
        op.is<TaskloopOp>() && llvm::is_contained(ReductionClause(op).reductionVars(), operand);
    for (Variable &variable : llvm::concat<Variable>(privateVariables, reductionVariables)) {
      if (variable.operand != operand || variable.recipe.as<PrivateOp>().byValue())
        continue;
      variable.allocator = clause.allocators()[index];
      variable.align = clause.allocateAligns()[index];
      found = true;
    }
    if (!found)
      fn.error(op, "'allocate' names a variable of which '" + op.mnemonic() +
                       "' makes no private, lastprivate or reduction copy of its own");
  }
}

llvm::Type *DataSharing::storageType(const Variable &variable) {
  const bool needsNone = variable.allocator || variable.recipe.as<PrivateOp>().byValue();
  return needsNone ? nullptr : fn.type(typeOf(variable.recipe));
}

llvm::Value *DataSharing::allocate(const Variable &variable) {
  llvm::Type *type = fn.type(typeOf(variable.recipe));
  if (!variable.allocator)
    return storageType(variable) ? fn.slot(type, variable.argument.name().str()) : nullptr;
  return allocateFrom(fn, op, fn.integer(variable.allocator, fn.b.getInt64Ty()), type, nullptr,
                      variable.align);
}

DataSharing::Copy DataSharing::makeCopy(const Variable &variable, llvm::Value *original,
                                        llvm::Value *storage) {
  if (!storage)
    storage = allocate(variable);
  if (auto recipe = variable.recipe.as<PrivateOp>())
    return {initializePrivate(fn, recipe, original, storage), storage};
  return {initializeReduction(fn, variable.recipe.as<DeclareReductionOp>(), original, storage),
          storage};
}

void DataSharing::adopt(Variable &variable, Copy copy) {
  variable.copy = copy;
  fn.bind(variable.argument, copy.own);
  fn.privateCopies.insert(copy.own);
  if (variable.isLast)
    variable.original = fn.value(variable.operand);
  if (variable.stamp)
    fn.b.CreateStore(fn.b.getInt64(0), variable.stamp);
}

void DataSharing::countIterationsWith(const DataSharing &outer) {
  if (iteration && outer.iteration)
    iteration = outer.iteration;
}

void DataSharing::enter() {
  if (iteration) // a recipe's own stores to a copy belong to no iteration
    fn.b.CreateStore(fn.b.getInt64(0), iteration);
  for (Variable &variable : privateVariables)
    adopt(variable, makeCopy(variable, fn.value(variable.operand)));
  enterRest();
}

void DataSharing::enterRest() {
  for (Variable &variable : reductionVariables) {
    variable.original = fn.value(variable.operand);
    const auto make = [&] { adopt(variable, makeCopy(variable, variable.original)); };
    // Teams have no barrier, so one may be combining while another starts.
    if (level == Level::League && readsOriginal(variable))
      emitLocked(fn, op, reductionLock(fn), make);
    else
      make();
  }
  enterLinears();
  // Each thread's tasks reduce into that thread's copy.
  const bool withTasks = ReductionClause(op).reductionModifier() == ReductionModifier::Task;
  if (withTasks && !op.is<TaskloopOp>()) {
    llvm::SmallVector<TaskReduction> targets;
    for (const Variable &variable : reductionVariables)
      targets.push_back({variable.recipe.as<DeclareReductionOp>(), variable.copy.own});
    beginTaskgroup(fn, op, targets);
    fn.cleanups.emplace_back([this] { endTaskgroup(fn, op), release(); });
  } else {
    fn.cleanups.emplace_back([this] { release(); });
  }
}

void DataSharing::enterLinears() {
  const auto clause = fn.take<LinearClause>(op);
  for (auto [of, operand, step, argument] :
       llvm::zip(clause.linearTypes(), clause.linearVars(), clause.linearSteps(),
                 clause.linearVarsArguments())) {
    llvm::Type *type = fn.type(of);
    llvm::Value *original = fn.value(operand), *own = fn.slot(type, argument.name().str());
    llvm::Value *start = linearStarts.lookup(operand);
    linears.push_back({type, original, own, start ? start : fn.b.CreateLoad(type, original),
                       fn.integer(step, type->isPointerTy() ? fn.b.getInt64Ty() : type)});
    fn.bind(argument, own);
    fn.privateCopies.insert(own);
  }
}

bool DataSharing::needsEntryBarrier() const {
  const auto readThenWritten = [](const Variable &variable) {
    const auto recipe = variable.recipe.as<PrivateOp>();
    return variable.isLast && (recipe.firstprivate() || !recipe.init().empty());
  };
  return PrivateClause(op).privateBarrier() || !linears.empty() ||
         llvm::any_of(privateVariables, readThenWritten) ||
         llvm::any_of(reductionVariables, readsOriginal);
}

bool DataSharing::hasLastValues() const {
  return !linears.empty() || llvm::any_of(privateVariables, std::mem_fn(&Variable::isLast));
}

bool DataSharing::copiesAreFlat() const {
  return llvm::all_of(
             privateVariables,
             [](const Variable &each) { return each.recipe.as<PrivateOp>().init().empty(); }) &&
         llvm::none_of(reductionVariables, [](const Variable &each) {
           return each.recipe.as<DeclareReductionOp>().byRef();
         });
}

void DataSharing::beginIteration(llvm::Value *number) {
  if (iteration)
    fn.b.CreateStore(fn.b.CreateAdd(number, fn.b.getInt64(1)), iteration);
  for (const Linear &linear : linears) {
    llvm::Value *distance =
        fn.b.CreateMul(fn.b.CreateZExtOrTrunc(number, linear.step->getType()), linear.step);
    fn.b.CreateStore(linear.type->isPointerTy() ? fn.b.CreatePtrAdd(linear.start, distance)
                                                : fn.b.CreateAdd(linear.start, distance),
                     linear.own);
  }
}

void DataSharing::copyOut() {
  for (const Variable &variable : privateVariables)
    if (variable.isLast && !variable.stamp)
      assign(fn, variable.recipe, variable.copy.own, variable.original);
  for (const Linear &linear : linears)
    fn.b.CreateStore(fn.b.CreateLoad(linear.type, linear.own), linear.original);
}

void DataSharing::copyOutConditionally(const Variable &variable) {
  llvm::Type *i64 = fn.b.getInt64Ty();
  llvm::Value *latest = nullptr; // the highest stamp that has been copied out
  const auto copyIfLater = [&] {
    llvm::Value *stamp = fn.b.CreateLoad(i64, variable.stamp);
    fn.emitIf(fn.b.CreateICmpUGT(stamp, fn.b.CreateLoad(i64, latest)), [&] {
      fn.b.CreateStore(stamp, latest);
      fn.b.CreateStore(stamp, iteration); // for the original, if that is an outer wrapper's copy
      assign(fn, variable.recipe, variable.copy.own, variable.original);
    });
  };
  latest = fn.slot(i64, "latest");
  fn.b.CreateStore(fn.b.getInt64(0), latest);
  if (level == Level::Thread)
    return copyIfLater();
  latest = broadcastFromPrimary(fn, op, latest);
  emitLocked(fn, op, reductionLock(fn), copyIfLater);
  emitBarrier(fn, op);
}

void DataSharing::leave() {
  for (const Variable &variable : privateVariables) {
    if (!variable.stamp)
      continue;
    stampStores(variable);
    copyOutConditionally(variable);
  }
  fn.cleanups.pop_back();

  const ReductionModifier modifier = ReductionClause(op).reductionModifier();
  if (modifier == ReductionModifier::Task && !op.is<TaskloopOp>())
    endTaskgroup(fn, op);
  const llvm::SmallVector<Reduction> shares =
      llvm::map_to_vector<2>(reductionVariables, reductionOf);
  if (modifier == ReductionModifier::Inscan || shares.empty()) {
    // A scan has kept the original up to date.
  } else if (level == Level::Thread) {
    for (const Reduction &share : shares)
      combineInto(fn, share.recipe, share.original, share.own);
  } else {
    fn.module.platform.combine(fn, op, shares, level);
  }
  release();
}

// The body has been emitted by now, so the stores to the copy are among its users.
void DataSharing::stampStores(const Variable &variable) {
  const llvm::IRBuilderBase::InsertPointGuard comeBack(fn.b);
  for (llvm::User *user : llvm::to_vector(variable.copy.own->users())) {
    auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (!store || store->getPointerOperand() != variable.copy.own)
      continue;
    fn.b.SetInsertPoint(store);
    fn.b.CreateStore(fn.b.CreateLoad(fn.b.getInt64Ty(), iteration), variable.stamp);
  }
}

bool DataSharing::needsRelease() const {
  return llvm::any_of(privateVariables, [](const Variable &variable) {
    return variable.allocator || !variable.recipe.as<PrivateOp>().dealloc().empty();
  });
}

void DataSharing::release() {
  for (const Variable &variable :
       llvm::concat<const Variable>(privateVariables, reductionVariables)) {
    if (auto recipe = variable.recipe.as<PrivateOp>())
      destroyPrivate(fn, recipe, variable.copy.own);
    else
      destroyReduction(fn, variable.recipe.as<DeclareReductionOp>(), variable.copy.own);
    if (variable.allocator)
      deallocate(fn, op, variable.copy.storage, fn.type(typeOf(variable.recipe)));
  }
}

} // namespace davit
