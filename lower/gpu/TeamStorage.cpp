#include "lower/gpu/TeamStorage.h"

#include "lower/gpu/AddressFlow.h"
#include "lower/gpu/MovedSlots.h"

#include <llvm/IR/CycleInfo.h>

namespace davit::gpu {
namespace {

using llvm::AllocaInst;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;
using llvm::Value;
using Slots = llvm::SmallVector<AllocaInst *>;

/// Removes the slots of fixed size from the list, and returns them.
Slots takeFixed(Slots &slots) {
  Slots fixed = llvm::filter_to_vector(slots, std::mem_fn(&AllocaInst::isStaticAlloca));
  llvm::erase_if(slots, std::mem_fn(&AllocaInst::isStaticAlloca));
  return fixed;
}

/// Hands out a kernel's static shared memory.
class StaticMemory {
public:
  explicit StaticMemory(llvm::Module &owner) : module(owner) {}

  /// Takes the slots that fit out of the list, smallest first.
  void place(Slots &slots) {
    Slots fixed = takeFixed(slots);
    std::sort(fixed.begin(), fixed.end(),
              [](AllocaInst *a, AllocaInst *b) { return bytesOf(*a) < bytesOf(*b); });
    for (AllocaInst *slot : fixed) {
      if (Value *variable = take(bytesOf(*slot), slot->getAlign()))
        replaceSlot(slot, variable);
      else
        slots.push_back(slot);
    }
  }

  /// The block's `free` stays, and does nothing.
  void place(llvm::CallInst &block) {
    const uint64_t bytes = llvm::cast<llvm::ConstantInt>(block.getArgOperand(0))->getZExtValue();
    if (Value *variable = take(bytes, llvm::Align(device::blockAlignment))) {
      block.replaceAllUsesWith(variable);
      block.eraseFromParent();
    }
  }

private:
  Value *take(uint64_t bytes, llvm::Align alignment) {
    if (bytes > staticSharedBytes || llvm::alignTo(used, alignment) + bytes > staticSharedBytes)
      return nullptr;
    used = llvm::alignTo(used, alignment) + bytes;
    auto *type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                      std::max<uint64_t>(bytes, 1));
    return createTeamVariable(module, type, alignment, "team_slot");
  }

  llvm::Module &module;
  uint64_t used = 0;
};

/// The calls of `malloc` with a constant size that the kernel makes at most once.
llvm::SmallVector<Instruction *> findFixedBlocks(Function &kernel) {
  auto calls = llvm::filter_to_vector(findAll<Instruction>(kernel), [](Instruction *call) {
    return libraryCallee(*call) == "malloc" && llvm::isa<llvm::CallInst>(call) &&
           call->getType()->isPointerTy() && llvm::isa<llvm::ConstantInt>(call->getOperand(0));
  });
  llvm::CycleInfo cycles;
  if (!calls.empty())
    cycles.compute(kernel);
  llvm::erase_if(calls, [&](Instruction *call) { return cycles.getCycle(call->getParent()); });
  return calls;
}

/// One function's part of the team stack. Freeing a block frees all that came after it, so the
/// frame of the fixed-size slots is also the mark to which the function returns the stack.
class TeamStackFrame {
public:
  /// Unless `isAlwaysTeamLevel`, the runtime chooses between the team stack and the thread's own.
  TeamStackFrame(Function &function, bool isAlwaysTeamLevel)
      : function(function), ir(function.getContext()), isAlwaysTeamLevel(isAlwaysTeamLevel) {}

  /// With `keepsApart` each slot gets a block of its own, so that the emulator sees an overrun.
  void place(Slots slots, bool keepsApart) {
    const Slots fixed = takeFixed(slots);
    ir.SetInsertPointPastAllocas(&function);
    if (!isAlwaysTeamLevel)
      isMainThread = callRuntime(ir, "__davit_is_main_thread");
    llvm::ArrayRef<AllocaInst *> rest = fixed;
    Value *frame = placeFixed(rest.take_front(keepsApart ? 1 : rest.size()));
    while (keepsApart && rest.size() > 1)
      placeFixed((rest = rest.drop_front()).front());
    for (AllocaInst *slot : slots) {
      ir.SetInsertPoint(slot);
      addresses.emplace_back(
          slot, alignBlock(ir, pushArray(emitPaddedSize(ir, *slot)), slot->getAlign()));
    }
    for (const auto &[slot, address] : addresses)
      replaceSlot(slot, address);
    if (!slots.empty())
      followStackRestores();
    for (Instruction *exit : findAll<llvm::ReturnInst>(function)) {
      ir.SetInsertPoint(exit);
      release(frame);
    }
  }

private:
  Value *placeFixed(llvm::ArrayRef<AllocaInst *> slots) {
    llvm::SmallVector<uint64_t> offsets;
    uint64_t bytes = 0;
    llvm::Align alignment;
    for (AllocaInst *slot : slots) {
      offsets.push_back(llvm::alignTo(bytes, slot->getAlign()));
      bytes = offsets.back() + bytesOf(*slot);
      alignment = std::max(alignment, slot->getAlign());
    }
    bytes += paddingFor(alignment);
    Value *frame = push("__davit_push_team_frame", ir.getInt64(bytes), [&] {
      return llvm::IRBuilder<>(&function.front().front())
          .CreateAlloca(ir.getInt8Ty(), ir.getInt64(bytes));
    });
    Value *start = alignBlock(ir, frame, alignment);
    for (const auto [slot, offset] : llvm::zip_equal(slots, offsets))
      addresses.emplace_back(slot, ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), start, offset));
    return frame;
  }

  void followStackRestores() {
    for (llvm::IntrinsicInst *save : findAll<llvm::IntrinsicInst>(function)) {
      if (save->getIntrinsicID() != llvm::Intrinsic::stacksave)
        continue;
      ir.SetInsertPoint(save);
      releaseWith(*save, pushArray(ir.getInt64(0)));
    }
  }

  /// Returns the team stack to `mark` wherever the thread's stack is restored to `saved`.
  void releaseWith(Value &saved, Value *mark) {
    for (llvm::User *user : llvm::to_vector(saved.users())) {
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

  Value *pushArray(Value *bytes) {
    return push("__davit_push_team_array", bytes,
                [&] { return ir.CreateAlloca(ir.getInt8Ty(), bytes); });
  }

  /// `makeOwn` makes the slot that any other thread than the main one uses in place of the block.
  Value *push(RuntimeFunction onTeamStack, Value *bytes,
              llvm::function_ref<AllocaInst *()> makeOwn) {
    if (isAlwaysTeamLevel)
      return callRuntime(ir, onTeamStack, {bytes});
    Instruction *next = &*ir.GetInsertPoint(), *onMain = nullptr, *elsewhere = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(isMainThread, next->getIterator(), &onMain, &elsewhere);
    ir.SetInsertPoint(onMain);
    Value *shared = callRuntime(ir, onTeamStack, {bytes}), *own = nullPointer(ir);
    ir.SetInsertPoint(elsewhere);
    if (bytes != ir.getInt64(0)) {
      AllocaInst *slot = makeOwn();
      slot->setAlignment(llvm::Align(device::blockAlignment));
      own = slot;
    }
    ir.SetInsertPoint(next);
    llvm::PHINode *block = ir.CreatePHI(ir.getPtrTy(), 2);
    block->addIncoming(shared, onMain->getParent());
    block->addIncoming(own, elsewhere->getParent());
    return block;
  }

  void release(Value *block) {
    if (!isAlwaysTeamLevel)
      enterIf(ir, isMainThread);
    callRuntime(ir, "__davit_pop_team_stack", {block});
  }

  Function &function;
  llvm::IRBuilder<> ir;
  bool isAlwaysTeamLevel;
  Value *isMainThread = nullptr;
  llvm::SmallVector<std::pair<AllocaInst *, Value *>> addresses;
  llvm::DenseMap<Value *, Value *> twins;
};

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

TeamStorage::TeamStorage(llvm::Module &module, llvm::ArrayRef<Function *> kernels,
                         bool isForEmulator)
    : uses(module), isEmulated(isForEmulator) {
  llvm::SmallVector<Instruction *> blocks;
  for (Function *kernel : kernels) {
    fixedBlocks[kernel] = {};
    blocks.append(findFixedBlocks(*kernel));
  }
  if (blocks.empty())
    return;
  const Audiences audiences = findAudiences(blocks, CallTargets(module), Extent::OneFile);
  for (Instruction *block : blocks)
    if (!audiences.at(block).hasAny(Audience::Anyone))
      fixedBlocks[block->getFunction()].push_back(llvm::cast<llvm::CallInst>(block));
}

void TeamStorage::placeSlots(Function &function, TeamCode code) {
  gatherFixedSlots(function);
  if (code == TeamCode::None)
    return;
  Slots shared = llvm::filter_to_vector(findAll<AllocaInst>(function), [&](AllocaInst *slot) {
    return code == TeamCode::AllThreads ? uses.needsOneCopy(*slot) : uses.mayReachWorkers(*slot);
  });
  const bool isKernel = fixedBlocks.contains(&function);
  if (isKernel) {
    StaticMemory memory(*function.getParent());
    memory.place(shared);
    for (llvm::CallInst *block : fixedBlocks.at(&function))
      memory.place(*block);
  }
  if (!shared.empty())
    TeamStackFrame(function, isKernel || code == TeamCode::AllThreads).place(shared, isEmulated);
  gatherFixedSlots(function);
}

} // namespace davit::gpu
