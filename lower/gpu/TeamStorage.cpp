#include "lower/gpu/TeamStorage.h"

#include "lower/scalar/Slots.h"

#include "lower/scalar/Alignment.h"
#include <llvm/IR/IntrinsicInst.h>

namespace davit::gpu {
namespace {

using llvm::AllocaInst;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;
using llvm::Value;
using Slots = llvm::SmallVector<AllocaInst *>;

// The alignment of the blocks that the team stack and the heap return.
constexpr uint64_t runtimeAlignment = 16;

uint64_t bytesOf(const AllocaInst &slot) { return *slot.getAllocationSize(slot.getDataLayout()); }

uint64_t paddingFor(llvm::Align alignment) {
  return alignment.value() > runtimeAlignment ? alignment.value() - runtimeAlignment : 0;
}

Value *alignBlock(llvm::IRBuilder<> &ir, Value *block, llvm::Align alignment) {
  return paddingFor(alignment) == 0 ? block : alignUp(ir, block, alignment);
}

Value *emitPaddedSize(llvm::IRBuilder<> &ir, AllocaInst &slot) {
  return ir.CreateAdd(emitBytesOf(ir, slot), ir.getInt64(paddingFor(slot.getAlign())));
}

/// Removes the slots of fixed size from the list, and returns them.
Slots takeFixed(Slots &slots) {
  Slots fixed = llvm::filter_to_vector(slots, std::mem_fn(&AllocaInst::isStaticAlloca));
  llvm::erase_if(slots, std::mem_fn(&AllocaInst::isStaticAlloca));
  return fixed;
}

/// Puts the slots that fit the budget into static shared memory, smallest first.
void placeStatically(Slots &slots) {
  Slots fixed = takeFixed(slots);
  std::sort(fixed.begin(), fixed.end(),
            [](AllocaInst *a, AllocaInst *b) { return bytesOf(*a) < bytesOf(*b); });
  uint64_t used = 0;
  for (AllocaInst *slot : fixed) {
    used = llvm::alignTo(used, slot->getAlign()) + bytesOf(*slot);
    if (used > staticSharedBytes) {
      slots.push_back(slot);
      continue;
    }
    auto *type = llvm::ArrayType::get(llvm::Type::getInt8Ty(slot->getContext()),
                                      std::max<uint64_t>(bytesOf(*slot), 1));
    replaceSlot(slot, createTeamVariable(*slot->getModule(), type, slot->getAlign(), "team_slot"));
  }
}

/// LLVM treats these calls like `malloc` and `free`, and would delete a block that is only a mark.
Value *notBuiltin(llvm::CallInst *call) {
  call->addFnAttr(llvm::Attribute::NoBuiltin);
  call->getCalledFunction()->addFnAttr(llvm::Attribute::NoBuiltin);
  return call;
}

/// One function's part of the team stack. Freeing a block frees all that came after it, so the
/// frame of the fixed-size slots is also the mark to which the function returns the stack.
class TeamStackFrame {
public:
  /// Unless `isAlwaysTeamLevel`, the runtime chooses between the team stack and the thread's own.
  TeamStackFrame(Function &function, bool isAlwaysTeamLevel)
      : function(function), ir(function.getContext()), isAlwaysTeamLevel(isAlwaysTeamLevel) {}

  void place(Slots slots) {
    Value *frame = placeFixed(takeFixed(slots));
    for (AllocaInst *slot : slots) {
      ir.SetInsertPoint(slot);
      replaceSlot(slot, alignBlock(ir, allocate(emitPaddedSize(ir, *slot)), slot->getAlign()));
    }
    if (!slots.empty())
      followStackRestores();
    for (Instruction *exit : findAll<llvm::ReturnInst>(function)) {
      ir.SetInsertPoint(exit);
      release(frame);
    }
  }

private:
  Value *placeFixed(const Slots &slots) {
    llvm::SmallVector<uint64_t> offsets;
    uint64_t bytes = 0;
    llvm::Align alignment;
    for (AllocaInst *slot : slots) {
      offsets.push_back(llvm::alignTo(bytes, slot->getAlign()));
      bytes = offsets.back() + bytesOf(*slot);
      alignment = std::max(alignment, slot->getAlign());
    }
    ir.SetInsertPointPastAllocas(&function);
    Value *frame = allocate(ir.getInt64(bytes + paddingFor(alignment)));
    Value *start = alignBlock(ir, frame, alignment);
    llvm::SmallVector<Value *> addresses;
    for (uint64_t offset : offsets)
      addresses.push_back(ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), start, offset));
    for (auto [slot, address] : llvm::zip_equal(slots, addresses))
      replaceSlot(slot, address);
    return frame;
  }

  void followStackRestores() {
    for (llvm::IntrinsicInst *save : findAll<llvm::IntrinsicInst>(function)) {
      if (save->getIntrinsicID() != llvm::Intrinsic::stacksave)
        continue;
      ir.SetInsertPoint(save);
      releaseWith(*save, allocate(ir.getInt64(0)));
    }
  }

  /// Returns the team stack to `mark` wherever the thread's stack is restored to `saved`.
  void releaseWith(Value &saved, Value *mark) {
    for (llvm::User *user : saved.users()) {
      ir.SetInsertPoint(llvm::cast<Instruction>(user));
      if (auto *restore = dyn_cast<llvm::IntrinsicInst>(user);
          restore && restore->getIntrinsicID() == llvm::Intrinsic::stackrestore)
        release(mark);
      else if (auto *store = dyn_cast<llvm::StoreInst>(user);
               store && llvm::isa<AllocaInst>(store->getPointerOperand()))
        keepBeside(*store->getPointerOperand(), mark);
    }
  }

  /// Unoptimized code keeps the saved pointer in a slot, so the mark goes into a twin of that.
  void keepBeside(Value &slot, Value *mark) {
    const auto [entry, isNew] = twins.try_emplace(&slot);
    if (isNew)
      entry->second = llvm::IRBuilder<>(&function.front().front()).CreateAlloca(ir.getPtrTy());
    Value *twin = entry->second;
    ir.CreateStore(mark, twin);
    for (llvm::User *user : slot.users()) {
      if (auto *load = dyn_cast<llvm::LoadInst>(user); load && isNew) {
        ir.SetInsertPoint(load);
        releaseWith(*load, ir.CreateLoad(ir.getPtrTy(), twin));
      }
    }
  }

  Value *allocate(Value *bytes) {
    if (isAlwaysTeamLevel)
      return notBuiltin(callRuntime(ir, "__kmpc_alloc_shared", {bytes}));
    Value *own = nullPointer(ir);
    if (bytes != ir.getInt64(0)) {
      AllocaInst *slot = ir.CreateAlloca(ir.getInt8Ty(), bytes);
      slot->setAlignment(llvm::Align(runtimeAlignment));
      own = slot;
    }
    return callRuntime(ir, "__davit_share_slot", {own, bytes});
  }

  void release(Value *block) {
    if (isAlwaysTeamLevel)
      notBuiltin(callRuntime(ir, "__kmpc_free_shared", {block, ir.getInt64(0)}));
    else
      callRuntime(ir, "__davit_unshare_slot", {block});
  }

  Function &function;
  llvm::IRBuilder<> ir;
  bool isAlwaysTeamLevel;
  llvm::DenseMap<Value *, Value *> twins;
};

/// The block is freed when the function returns, or when the slot is made again.
void placeOnHeap(AllocaInst *slot) {
  Function &function = *slot->getFunction();
  llvm::IRBuilder<> ir(&*function.getEntryBlock().begin());
  Value *holder = ir.CreateAlloca(ir.getPtrTy());
  ir.CreateStore(nullPointer(ir), holder);
  auto places = llvm::to_vector_of<Instruction *>(findAll<llvm::ReturnInst>(function));
  places.push_back(slot);
  for (Instruction *place : places) {
    ir.SetInsertPoint(place);
    callRuntime(ir, "__davit_free", {ir.CreateLoad(ir.getPtrTy(), holder)});
  }
  Value *block = callRuntime(ir, "__davit_allocate", {emitPaddedSize(ir, *slot)});
  ir.CreateStore(block, holder);
  replaceSlot(slot, alignBlock(ir, block, slot->getAlign()));
}

/// Keeps the fixed-size slots in the entry block when later steps split it.
void gatherFixedSlots(Function &function) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  for (Instruction &instruction : llvm::make_early_inc_range(entry))
    if (auto *slot = dyn_cast<AllocaInst>(&instruction); slot && slot->isStaticAlloca())
      if (slot != &entry.front())
        slot->moveBefore(entry.begin());
}

} // namespace

void copyByValueParameters(Function &function) {
  llvm::IRBuilder<> ir(&*function.getEntryBlock().begin());
  for (llvm::Argument &parameter : function.args()) {
    if (!parameter.hasByValAttr())
      continue;
    AllocaInst *slot = ir.CreateAlloca(parameter.getParamByValType());
    slot->setAlignment(std::max(slot->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(slot);
    ir.CreateMemCpy(slot, slot->getAlign(), &parameter, parameter.getParamAlign(), bytesOf(*slot));
  }
}

void placeSlots(Function &function, TeamCode code, bool isKernel, const SlotUses &uses) {
  gatherFixedSlots(function);
  Slots shared, published;
  for (AllocaInst *slot : findAll<AllocaInst>(function)) {
    if (uses.isPublished(*slot) && !isKernel && code != TeamCode::AllThreads)
      published.push_back(slot);
    else if (code == TeamCode::AllThreads
                 ? uses.needsOneCopy(*slot)
                 : code == TeamCode::MainThread && uses.mayReachWorkers(*slot))
      shared.push_back(slot);
  }
  if (isKernel)
    placeStatically(shared);
  if (!shared.empty())
    TeamStackFrame(function, isKernel || code == TeamCode::AllThreads).place(shared);
  for (AllocaInst *slot : published)
    placeOnHeap(slot);
  gatherFixedSlots(function);
}

} // namespace davit::gpu
