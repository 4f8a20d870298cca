#include "lower/openmp/TeamsTotal.h"

#include "analysis/Owners.h"
#include "analysis/Reductions.h"
#include "lower/openmp/Team.h"
#include "lower/scalar/Slots.h"

#include "lower/scalar/Alignment.h"
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace davit {
namespace {

/// The words of the record that goes with each copy. A construct may be running for several
/// variables at once, so the records of its totals form a list, in which `Key` tells them apart.
enum Word : uint8_t { Next, Key, Finished, Own, Allocated, Blocks, WordCount };

llvm::Type *wordsType(llvm::IRBuilderBase &b) {
  return llvm::ArrayType::get(b.getPtrTy(), WordCount);
}

RecordRef wordsAt(llvm::IRBuilderBase &b, llvm::Value *record) { return {b, wordsType(b), record}; }

/// Turns each stack slot of the function into a block of the heap, which starts with a pointer to
/// the one before. `ready` comes after the record's creation, and before all other code.
void moveSlotsToHeap(FunctionLowering &fn, Op op, RecordRef record, llvm::Instruction *ready) {
  llvm::SmallVector<llvm::AllocaInst *> slots;
  for (llvm::Instruction &instruction : llvm::instructions(*fn.function))
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      slots.push_back(slot);
  llvm::IRBuilder<> &b = fn.b;
  for (llvm::AllocaInst *slot : slots) {
    b.SetInsertPoint(slot->getParent() == fn.entry() ? ready->getNextNode() : slot);
    const uint64_t header = std::max(slot->getAlign().value(), fn.module.sizeOf(b.getPtrTy()));
    llvm::Value *bytes = b.CreateAdd(emitBytesOf(b, *slot), b.getInt64(header));
    llvm::Value *block = allocateFrom(fn, op, nullptr, b.getInt8Ty(), bytes, header);
    b.CreateStore(record.load(Blocks), block);
    record.store(Blocks, block);
    replaceSlot(slot, b.CreatePtrAdd(block, b.getInt64(header)));
  }
}

/// The first pointer among the members of a value at `address`; null if it has none.
llvm::Value *firstPointerIn(FunctionLowering &fn, llvm::Type *type, llvm::Value *address) {
  if (type->isPointerTy())
    return fn.b.CreateAddrSpaceCast(fn.b.CreateLoad(type, address), fn.b.getPtrTy());
  if (type->isAggregateType())
    for (auto [index, member] : llvm::enumerate(type->subtypes()))
      if (llvm::Value *found =
              firstPointerIn(fn, member, fn.b.CreateConstGEP2_32(type, address, 0, index)))
        return found;
  return nullptr;
}

/// The variable's key. A descriptor goes by its data, since each team may have its own descriptor.
llvm::Value *identify(FunctionLowering &fn, DeclareReductionOp recipe, llvm::Value *original) {
  if (!recipe.key().empty())
    return inlineRecipe(fn, recipe.key(), {original}, original);
  llvm::Value *data = isDescriptor(fn.module.analysis, recipe)
                          ? firstPointerIn(fn, fn.type(recipe.type()), original)
                          : nullptr;
  return data ? data : original;
}

/// The place in the list that points to the total with that key, or else its end.
llvm::Value *findLink(FunctionLowering &fn, llvm::Value *list, llvm::Value *key) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::AllocaInst *cursor = fn.slotWith(list, "link");
  const auto total = [&] { return wordsAt(b, loadPointer(b, fn.load(cursor))); };
  const auto hasOtherKey = [&] { return b.CreateICmpNE(total().load(Key), key); };
  fn.emitWhile(
      [&] { return fn.valueIf(b.CreateIsNotNull(total().address), hasOtherKey, b.getFalse()); },
      [&] { b.CreateStore(total().at(Next), cursor); });
  return fn.load(cursor);
}

} // namespace

bool TeamsTotal::isCommon(FunctionLowering &fn, Op construct, DeclareReductionOp recipe,
                          Value variable) {
  // Each team runs this function, and so has its own slots.
  const bool isOwnSlot = llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(fn.value(variable)));
  const bool pointsToData = isDescriptor(fn.module.analysis, recipe);
  return (!isOwnSlot || pointsToData) && !isTeamsOwn(variable, construct, pointsToData);
}

// Making the copy and contributing it are outlined, so that a GPU guards each as a whole.
TeamsTotal::TeamsTotal(FunctionLowering &fn, Op construct, DeclareReductionOp reduction,
                       Value variable, llvm::Value *storage)
    : op(construct), recipe(reduction), hasAllocator(storage), original(fn.value(variable)) {
  llvm::Type *pointer = fn.b.getPtrTy();
  FunctionLowering helper(fn, "copy", llvm::FunctionType::get(pointer, {pointer, pointer}, false),
                          op);
  llvm::IRBuilder<> &b = helper.b;
  const RecordRef made = wordsAt(b, allocateFrom(helper, op, nullptr, wordsType(b)));
  llvm::Instruction *ready = b.CreateStore(llvm::Constant::getNullValue(made.type), made.address);
  llvm::Value *memory = helper.function->getArg(1);
  if (!hasAllocator)
    memory = slotForCopy(helper, fn.type(recipe.type()), variable);
  made.store(Allocated, memory);
  made.store(Own, initializeReduction(helper, recipe, helper.function->getArg(0), memory));
  helper.finish(made.address);
  moveSlotsToHeap(helper, op, made, ready);

  record = fn.b.CreateCall(helper.function, {original, storage ? storage : nullPointer(b)});
  copy = wordsAt(fn.b, record).load(Own);
}

void TeamsTotal::destroy(FunctionLowering &fn, RecordRef which) const {
  llvm::IRBuilder<> &b = fn.b;
  destroyReduction(fn, recipe, which.load(Own));
  if (hasAllocator)
    deallocate(fn, op, which.load(Allocated), fn.type(recipe.type()));
  llvm::Value *blocks = which.at(Blocks);
  const auto anyLeft = [&] { return b.CreateIsNotNull(loadPointer(b, blocks)); };
  fn.emitWhile(anyLeft, [&] {
    llvm::Value *block = loadPointer(b, blocks);
    b.CreateStore(loadPointer(b, block), blocks);
    deallocate(fn, op, block);
  });
  deallocate(fn, op, which.address);
}

void TeamsTotal::contribute(FunctionLowering &fn) const {
  if (!op.parent().is<WsloopOp>())
    return contribute(fn, fn.b.getInt64(1));
  // Each thread has a copy. The primary thread goes last, and counts for its team.
  llvm::Value *isPrimary = fn.b.CreateIsNull(platformOf(fn).worker(fn, Level::Team).number);
  llvm::Value *ownTurn = fn.b.CreateZExt(isPrimary, fn.b.getInt64Ty());
  fn.emitFor(fn.b.getInt64(2), [&](llvm::Value *turn) {
    emitBarrier(fn, op.parent());
    fn.emitIf(fn.b.CreateICmpEQ(turn, ownTurn), [&] { contribute(fn, ownTurn); });
  });
}

void TeamsTotal::contribute(FunctionLowering &fn, llvm::Value *teams) const {
  llvm::Type *parameters[] = {fn.b.getPtrTy(), fn.b.getPtrTy(), teams->getType()};
  FunctionLowering in(fn, "combine", llvm::FunctionType::get(fn.b.getVoidTy(), parameters, false),
                      op);
  llvm::IRBuilder<> &b = in.b;
  llvm::Value *variable = in.function->getArg(0), *mine = in.function->getArg(1);
  const auto copyIn = [&](llvm::Value *which) { return wordsAt(b, which).load(Own); };
  llvm::Value *key = identify(in, recipe, variable), *total = nullptr, *isLast = nullptr;
  wordsAt(b, mine).store(Key, key);

  emitLocked(in, op, reductionLock(in), [&] {
    llvm::Value *list = in.module.createVariable(nullPointer(b), "teams_totals",
                                                 llvm::GlobalValue::InternalLinkage);
    llvm::Value *link = findLink(in, list, key), *found = loadPointer(b, link);
    total = orElse(b, found, mine);
    in.emitIf(b.CreateIsNotNull(found),
              [&] { combineInto(in, recipe, copyIn(total), copyIn(mine)); });
    llvm::Value *count = wordsAt(b, total).at(Finished);
    llvm::Value *finished =
        b.CreateAdd(b.CreateLoad(b.getInt64Ty(), count), in.function->getArg(2));
    b.CreateStore(finished, count);
    isLast = b.CreateICmpEQ(finished, platformOf(in).worker(in, Level::League).count);
    b.CreateStore(b.CreateSelect(isLast, wordsAt(b, total).load(Next), total), link);
  });
  in.emitIf(b.CreateICmpNE(total, mine), [&] { destroy(in, wordsAt(b, mine)); });
  in.emitIf(isLast, [&] {
    platformOf(in).combine(in, op, Reduction{recipe, variable, copyIn(total)}, Level::League);
    destroy(in, wordsAt(b, total));
  });
  in.finish();
  fn.b.CreateCall(in.function, {original, record, teams});
}

} // namespace davit
