#include "lower/openmp/DataSharing.h"

#include "analysis/Reductions.h"
#include "lower/openmp/TaskReductions.h"
#include "lower/openmp/Team.h"

#include "lower/scalar/Alignment.h"
#include <llvm/ADT/MapVector.h>

namespace davit {
namespace {

constexpr size_t mostReductionsWithoutTable = 64;

Type typeOf(Op recipe) {
  return recipe.is<PrivateOp>() ? recipe.as<PrivateOp>().type()
                                : recipe.as<DeclareReductionOp>().type();
}

/// Whether the construct has a copy that it must combine and destroy itself.
bool ownsCopy(const DataSharing::Variable &variable) {
  return !variable.total && (!variable.recipe.is<DeclareReductionOp>() || variable.copy.storage);
}

/// Combines by a loop over a table of addresses, for each recipe. That keeps the copies in memory:
/// hundreds would not fit in registers, and LLVM's time grows with the square of a loop's phis.
void combineByTable(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> shares,
                    Level level) {
  llvm::SmallMapVector<Op, llvm::SmallVector<llvm::Value *>, 4> addresses;
  for (const Reduction &share : shares)
    addresses[share.recipe].append({share.original, share.own});
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *pointer = b.getPtrTy();
  llvm::Value *table = fn.slot(llvm::ArrayType::get(pointer, 2 * shares.size()), "shares");
  // Byte offsets are LLVM's canonical form. It would rescan the table for each GEP that it rewrote.
  const uint64_t word = fn.module.sizeOf(pointer);
  uint64_t end = 0;
  for (const auto &[recipe, pairs] : addresses)
    for (llvm::Value *address : pairs)
      b.CreateStore(b.CreateAddrSpaceCast(address, pointer),
                    b.CreateInBoundsPtrAdd(table, b.getInt64(word * end++)));

  end = 0;
  for (const auto &[recipe, pairs] : addresses) {
    const uint64_t begin = std::exchange(end, end + pairs.size());
    const auto combinePair = [&](llvm::Value *index) {
      llvm::Value *pair = b.CreateGEP(pointer, table, index);
      const Reduction share{recipe.as<DeclareReductionOp>(), loadPointer(b, pair),
                            loadPointer(b, b.CreateConstGEP1_64(pointer, pair, 1))};
      platformOf(fn).combine(fn, construct, share, level);
    };
    fn.emitFor(b.getInt64(begin), b.getInt64(end), b.getInt64(2), combinePair);
  }
}

} // namespace

DataSharing::DataSharing(FunctionLowering &lowering, Op construct, Level sharedBy)
    : fn(lowering), op(construct), level(sharedBy) {
  takePrivates();
  // The reductions of a taskloop are task reductions, whose copies the runtime keeps.
  const auto clause = fn.take<ReductionClause>(op.is<TaskloopOp>() ? Op() : op);
  for (auto [name, operand, argument] :
       llvm::zip(clause.reductionSyms(), clause.reductionVars(), clause.reductionVarsArguments()))
    reductionVariables.push_back({operand, argument, fn.module.ir.lookup(name)});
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
    variable.isConditional = last.lastprivateConditional()[i] && level != Level::League;
    if (last.lastprivateConditional()[i] && level == Level::League)
      fn.error(op, "conditional lastprivate is not supported among teams or tasks");
    privateVariables.push_back(variable);
  }
}

/// With the `task` modifier, each thread's tasks reduce into that thread's copy, in a taskgroup.
bool DataSharing::hasTaskgroup() const {
  return ReductionClause(op).reductionModifier() == ReductionModifier::Task && !op.is<TaskloopOp>();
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
    return storageType(variable)
               ? slotForCopy(fn, type, variable.operand, variable.argument.name().str())
               : nullptr;
  return allocateFrom(
      fn, op, fn.integer(variable.allocator, fn.b.getInt64Ty()), type, nullptr,
      std::max<uint64_t>(variable.align, declaredAlignment(fn.module, variable.operand).value()));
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
  if (variable.isLast)
    variable.original = fn.value(variable.operand);
  llvm::Value *own = copy.own;
  if (variable.isConditional)
    own = lastStores->add(variable.recipe.as<PrivateOp>(), variable.original, own);
  fn.bind(variable.argument, own);
  around(fn).privateCopies.insert(own);
}

void DataSharing::enter() {
  if (llvm::any_of(privateVariables, std::mem_fn(&Variable::isConditional)))
    lastStores = std::make_unique<LastStores>(fn, op, level, outerStores);
  for (Variable &variable : privateVariables)
    adopt(variable, makeCopy(variable, fn.value(variable.operand)));
  enterRest();
}

void DataSharing::enterReduction(Variable &variable) {
  variable.original = fn.value(variable.operand);
  if (!readsOriginal(variable))
    return adopt(variable, makeCopy(variable, variable.original));
  // A taskloop's copy holds the results of earlier tasks, so a `simd` inside goes on with that one.
  if (op.parent().is<TaskloopOp>() && variable.operand.block() == op.block())
    return adopt(variable, {variable.original, nullptr});

  const auto recipe = variable.recipe.as<DeclareReductionOp>();
  const bool needsTotal = level == Level::League && !op.parent().is<TaskloopOp>() &&
                          TeamsTotal::isCommon(fn, op, recipe, variable.operand);
  const auto make = [&] {
    if (!needsTotal)
      return adopt(variable, makeCopy(variable, variable.original));
    llvm::Value *storage = variable.allocator ? allocate(variable) : nullptr;
    variable.total.emplace(fn, op, recipe, variable.operand, storage);
    adopt(variable, {variable.total->own(), storage});
  };
  // Teams have no barrier, so one may combine into the original while another reads it.
  if (level == Level::League && !op.is<TeamsOp>())
    emitLocked(fn, op, reductionLock(fn), make);
  else
    make();
  if (llvm::Value *creatorsTotal = fromCreator.lookup(variable.operand))
    variable.original = creatorsTotal;
}

void DataSharing::enterRest() {
  for (Variable &variable : reductionVariables)
    enterReduction(variable);
  enterLinears();
  if (hasTaskgroup()) {
    llvm::SmallVector<TaskReduction> targets;
    for (const Variable &variable : reductionVariables)
      targets.push_back({.recipe = variable.recipe.as<DeclareReductionOp>(),
                         .original = variable.copy.own,
                         .operand = variable.operand,
                         .mold = variable.original});
    platformOf(fn).beginTaskgroup(fn, op, targets);
    around(fn).cleanups.emplace_back([this] { platformOf(fn).endTaskgroup(fn, op), release(); });
  } else {
    around(fn).cleanups.emplace_back([this] { release(); });
  }
}

void DataSharing::enterLinears() {
  const auto clause = fn.take<LinearClause>(op);
  for (auto [of, operand, step, argument] :
       llvm::zip(clause.linearTypes(), clause.linearVars(), clause.linearSteps(),
                 clause.linearVarsArguments())) {
    llvm::Type *type = fn.type(of);
    llvm::Value *original = fn.value(operand),
                *own = slotForCopy(fn, type, operand, argument.name().str());
    llvm::Value *start = fromCreator.lookup(operand);
    linears.push_back({type, original, own, start ? start : fn.b.CreateLoad(type, original),
                       fn.integer(step, type->isPointerTy() ? fn.b.getInt64Ty() : type)});
    fn.bind(argument, own);
    around(fn).privateCopies.insert(own);
  }
}

bool DataSharing::readsOriginal(const Variable &reduction) const {
  return startsFromOriginal(fn.module.analysis, reduction.recipe.as<DeclareReductionOp>());
}

bool DataSharing::needsEntryBarrier() const {
  const auto readThenWritten = [](const Variable &variable) {
    const auto recipe = variable.recipe.as<PrivateOp>();
    return variable.isLast && (recipe.firstprivate() || !recipe.init().empty());
  };
  return PrivateClause(op).privateBarrier() || !linears.empty() ||
         llvm::any_of(privateVariables, readThenWritten) ||
         llvm::any_of(reductionVariables,
                      [&](const Variable &each) { return readsOriginal(each); });
}

bool DataSharing::hasLastValues() const {
  return !linears.empty() || llvm::any_of(privateVariables, std::mem_fn(&Variable::isLast));
}

bool DataSharing::copiesAreFlat() const {
  const auto mayOwnMore = [](const Variable &each) {
    return !each.recipe.as<PrivateOp>().init().empty() ||
           each.recipe.as<DeclareReductionOp>().byRef();
  };
  return llvm::none_of(privateVariables, mayOwnMore) &&
         llvm::none_of(reductionVariables, mayOwnMore);
}

void DataSharing::beginIteration(llvm::Value *number) {
  if (lastStores)
    lastStores->beginIteration(number);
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
    if (variable.isLast && !variable.isConditional)
      assign(fn, variable.recipe, variable.copy.own, variable.original);
  for (const Linear &linear : linears)
    fn.b.CreateStore(fn.b.CreateLoad(linear.type, linear.own), linear.original);
}

void DataSharing::combine() {
  llvm::SmallVector<Reduction> shares;
  for (const Variable &variable : reductionVariables) {
    if (variable.total)
      variable.total->contribute(fn);
    else if (ownsCopy(variable))
      shares.push_back(
          {variable.recipe.as<DeclareReductionOp>(), variable.original, variable.copy.own});
  }
  if (level == Level::Thread)
    for (const Reduction &share : shares)
      combineInto(fn, share.recipe, share.original, share.own);
  else if (shares.size() > mostReductionsWithoutTable)
    combineByTable(fn, op, shares, level);
  else if (!shares.empty())
    platformOf(fn).combine(fn, op, shares, level);
}

void DataSharing::leave() {
  if (lastStores)
    lastStores->copyOut();
  assert(!around(fn).cleanups.empty() && "the copies have been made");
  around(fn).cleanups.pop_back();

  if (hasTaskgroup())
    platformOf(fn).endTaskgroup(fn, op);
  if (!scans()) // a scan has kept the original up to date
    combine();
  release();
}

bool DataSharing::needsRelease() const {
  return llvm::any_of(privateVariables, [](const Variable &variable) {
    return variable.allocator || !variable.recipe.as<PrivateOp>().dealloc().empty();
  });
}

void DataSharing::release() {
  for (const Variable &variable :
       llvm::concat<const Variable>(privateVariables, reductionVariables)) {
    if (!ownsCopy(variable))
      continue;
    if (auto recipe = variable.recipe.as<PrivateOp>())
      destroyPrivate(fn, recipe, variable.copy.own);
    else
      destroyReduction(fn, variable.recipe.as<DeclareReductionOp>(), variable.copy.own);
    if (variable.allocator)
      deallocate(fn, op, variable.copy.storage, fn.type(typeOf(variable.recipe)));
  }
}

} // namespace davit
