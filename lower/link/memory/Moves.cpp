#include "lower/link/memory/Moves.h"

#include "lower/gpu/DeviceCalls.h"
#include "lower/gpu/MovedSlots.h"

#include <llvm/IR/Dominators.h>

namespace davit::gpu {
namespace {

using llvm::AllocaInst;
using llvm::Function;
using llvm::Instruction;
using llvm::Value;

/// The instructions before which the slot's address is needed.
llvm::SmallVector<Instruction *> placesOfUse(AllocaInst &slot) {
  llvm::SmallVector<Instruction *> places;
  for (const llvm::Use *use : llvm::to_vector(llvm::make_pointer_range(slot.uses()))) {
    auto *user = llvm::cast<Instruction>(use->getUser());
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(user)) {
      // A block of its own, so that the threads that go another way do not allocate.
      llvm::BasicBlock *from = phi->getIncomingBlock(*use);
      if (llvm::isa<llvm::BranchInst>(from->getTerminator()))
        llvm::SplitCriticalEdge(from, phi->getParent());
      places.push_back(phi->getIncomingBlock(*use)->getTerminator());
    } else if (!user->isLifetimeStartOrEnd()) {
      places.push_back(user);
    }
  }
  return places;
}

/// How much of a buffer on the stack the running thread can use for data with that audience.
Value *usableBytes(llvm::IRBuilder<> &ir, uint64_t bytes, EnumSet<Audience> audience) {
  if (audience.hasAny(Audience::Anyone))
    return ir.getInt64(0);
  if (!audience.hasAny(Audience::Team))
    return ir.getInt64(bytes);
  return ir.CreateSelect(callRuntime(ir, "__davit_is_primary"), ir.getInt64(0), ir.getInt64(bytes));
}

} // namespace

AllocaInst *createBuffer(Function &function, uint64_t bytes) {
  llvm::IRBuilder<> ir(&function.front(), function.front().begin());
  AllocaInst *slot =
      ir.CreateAlloca(llvm::ArrayType::get(ir.getInt8Ty(), std::max<uint64_t>(bytes, 1)));
  slot->setAlignment(llvm::Align(device::blockAlignment));
  return slot;
}

void moveToHeap(Function &function, SlotList slots) {
  if (slots.empty())
    return;
  const auto uses = llvm::map_to_vector(slots, [](AllocaInst *slot) { return placesOfUse(*slot); });
  const llvm::DominatorTree tree(function);
  const auto firstUses = llvm::map_to_vector(uses, [&](llvm::ArrayRef<Instruction *> places) {
    Instruction *first = nullptr;
    for (Instruction *place : places)
      first = first ? tree.findNearestCommonDominator(first, place) : place;
    return first;
  });

  const auto exits = findAll<llvm::ReturnInst>(function);
  llvm::SmallVector<Value *> holders;
  for (const auto [slot, first] : llvm::zip_equal(slots, firstUses)) {
    if (!first) {
      replaceSlot(slot, llvm::PoisonValue::get(slot->getType()));
      continue;
    }
    Value *holder = holders.emplace_back(createBuffer(function, sizeof(uint64_t)));
    llvm::IRBuilder<> ir = builderAtStart(function);
    ir.CreateStore(nullPointer(ir), holder);
    ir.SetInsertPoint(first);
    enterIf(ir, ir.CreateIsNull(loadPointer(ir, holder)));
    ir.CreateStore(callRuntime(ir, "__davit_allocate_variable", {emitPaddedSize(ir, *slot)}),
                   holder);
    ir.SetInsertPoint(first);
    replaceSlot(slot, alignBlock(ir, loadPointer(ir, holder), slot->getAlign()));
  }
  for (Instruction *exit : exits) {
    llvm::IRBuilder<> ir(exit);
    for (Value *holder : holders)
      callRuntime(ir, "__davit_free", {loadPointer(ir, holder)});
  }
}

void movePrimarysToTeam(Function &function, SlotList slots) {
  if (slots.empty())
    return;
  for (AllocaInst *slot : slots)
    eraseLifetimeMarkers(*slot);
  llvm::IRBuilder<> ir = builderAtStart(function);
  Value *isPrimary = callRuntime(ir, "__davit_is_primary");
  Instruction *rest = &*ir.GetInsertPoint();
  enterIf(ir, isPrimary);
  const auto merge = [&](Value *ofPrimary, Value *ofOthers) {
    llvm::PHINode *phi = llvm::PHINode::Create(ir.getPtrTy(), 2, "", rest->getParent()->begin());
    phi->addIncoming(ofPrimary, ir.GetInsertBlock());
    phi->addIncoming(ofOthers, &function.getEntryBlock());
    return phi;
  };
  Value *mark = nullptr;
  for (AllocaInst *slot : slots) {
    Value *block = callRuntime(ir, "__davit_push_primary_frame", {emitPaddedSize(ir, *slot)});
    mark = mark ? mark : merge(block, nullPointer(ir));
    llvm::PHINode *address = merge(alignBlock(ir, block, slot->getAlign()), slot);
    slot->replaceUsesWithIf(address, [&](llvm::Use &use) { return use.getUser() != address; });
  }
  for (Instruction *exit : findAll<llvm::ReturnInst>(function)) {
    ir.SetInsertPoint(exit);
    enterIf(ir, isPrimary);
    callRuntime(ir, "__davit_pop_primary_stack", {mark});
  }
}

void moveArraysToBuffer(Function &function, SlotList slots, uint64_t bufferBytes,
                        EnumSet<Audience> audience) {
  Value *top = nullptr, *buffer = nullptr, *room = nullptr;
  if (!slots.empty()) {
    top = createBuffer(function, sizeof(device::StackTop));
    buffer = createBuffer(function, bufferBytes);
  }
  llvm::IRBuilder<> ir = builderAtStart(function);
  if (top) {
    ir.CreateMemSet(top, ir.getInt8(0), sizeof(device::StackTop), llvm::Align(8));
    room = usableBytes(ir, bufferBytes, audience);
  }
  const auto push = [&](Value *bytes) -> Value * {
    return top ? callRuntime(ir, "__davit_push_array", {top, buffer, room, bytes})
               : static_cast<Value *>(nullPointer(ir));
  };
  const auto pop = [&](Value *block) {
    if (top)
      callRuntime(ir, "__davit_pop_arrays", {top, buffer, room, block});
  };

  for (AllocaInst *slot : slots) {
    ir.SetInsertPoint(slot);
    replaceSlot(slot, alignBlock(ir, push(emitPaddedSize(ir, *slot)), slot->getAlign()));
  }
  for (llvm::IntrinsicInst *call : findAll<llvm::IntrinsicInst>(function)) {
    ir.SetInsertPoint(call);
    if (call->getIntrinsicID() == llvm::Intrinsic::stacksave)
      call->replaceAllUsesWith(push(ir.getInt64(0)));
    else if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore)
      pop(call->getArgOperand(0));
    else
      continue;
    call->eraseFromParent();
  }
  for (Instruction *exit : findAll<llvm::ReturnInst>(function)) {
    ir.SetInsertPoint(exit);
    pop(nullPointer(ir));
  }
}

void useBufferIfItFits(llvm::CallInst &allocation, uint64_t bufferBytes,
                       EnumSet<Audience> audience) {
  Value *buffer = createBuffer(*allocation.getFunction(), bufferBytes);
  llvm::BasicBlock *before = allocation.getParent();
  llvm::IRBuilder<> ir(&allocation);
  Value *bytes = ir.CreateZExt(allocation.getArgOperand(0), ir.getInt64Ty());
  enterIf(ir, ir.CreateICmpUGT(bytes, usableBytes(ir, bufferBytes, audience)));
  llvm::PHINode *block = llvm::PHINode::Create(ir.getPtrTy(), 2, "", allocation.getIterator());
  allocation.replaceAllUsesWith(block);
  allocation.moveBefore(ir.GetInsertPoint());
  block->addIncoming(&allocation, allocation.getParent());
  block->addIncoming(buffer, before);
}

} // namespace davit::gpu
