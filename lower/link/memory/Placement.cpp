#include "lower/link/memory/Placement.h"

#include "lower/gpu/AddressFlow.h"
#include "lower/gpu/DeviceCalls.h"
#include "lower/link/memory/CallTree.h"
#include "lower/link/memory/Moves.h"
#include "lower/link/memory/StorageCalls.h"
#include "lower/scalar/Slots.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>

namespace davit::gpu {
namespace {

using llvm::AllocaInst;
using llvm::CallInst;
using llvm::Function;
using llvm::Instruction;

// CUDA reserves a kernel's stack for every thread that the GPU can hold: on an H100, 16 KB for each
// come to 4.4 GB. The stack is still far faster than the heap, since it interleaves a warp's data.
constexpr uint64_t stackBudget = uint64_t{16} * 1024;
// What a function may take however deep the calls are, and all that a recursive one may.
constexpr uint64_t leastBudget = 512;
// A variable of this size is not worth a block of the heap.
constexpr uint64_t smallBytes = 128;
// No heap has room for a larger block in each thread of a team, so it is left out of the plan.
constexpr uint64_t mostPlannedBytes = uint64_t{128} << 20;
// The buffers that spare small run-time sizes the heap: for a function's arrays, and for one block.
constexpr uint64_t arrayBufferBytes = 4096, blockBufferBytes = 1024;

bool isAllocation(const Instruction &instruction) {
  const StorageCall kind = storageCallOf(instruction);
  return (kind == StorageCall::Allocate || kind == StorageCall::Malloc) &&
         llvm::isa<CallInst>(instruction) && instruction.getType()->isPointerTy() &&
         llvm::cast<CallInst>(instruction).arg_size() == 1;
}

bool isObject(const Instruction &instruction) {
  return llvm::isa<AllocaInst>(instruction) || isAllocation(instruction);
}

/// Whether the block is freed before the call is reached again, if it ever is.
bool hasOneBlockAtATime(CallInst &call, const llvm::CycleInfo &cycles) {
  if (!cycles.getCycle(call.getParent()))
    return true;
  llvm::SmallPtrSet<llvm::BasicBlock *, 2> freeing;
  for (llvm::User *user : call.users())
    if (auto *use = llvm::cast<Instruction>(user); storageCallOf(*use) == StorageCall::Free)
      freeing.insert(use->getParent());
  if (freeing.contains(call.getParent()))
    return true;
  // LLVM's own search gives up after a few blocks.
  llvm::SmallVector<llvm::BasicBlock *> pending(llvm::successors(call.getParent()));
  while (!pending.empty()) {
    llvm::BasicBlock *block = pending.pop_back_val();
    if (block == call.getParent())
      return false;
    if (cycles.getCycle(block) && freeing.insert(block).second)
      llvm::append_range(pending, llvm::successors(block));
  }
  return true;
}

/// Whether the threads that receive a `copyprivate` have made the allocation too. Then the block is
/// a private copy, and they read its contents. Otherwise they may get its address, and keep that.
bool isMadeByReceivers(CallInst &call) {
  const llvm::DominatorTree tree(*call.getFunction());
  return llvm::any_of(findAll<CallInst>(*call.getFunction()), [&](CallInst *other) {
    return libraryCallee(*other) == "__davit_published" && tree.dominates(&call, other);
  });
}

class FramePlacer {
public:
  FramePlacer(Function &placed, const Audiences &audiences, uint64_t bytes)
      : function(placed), budget(bytes) {
    cycles.compute(function);
    // The Fortran runtime shows its own variables to nobody.
    const bool isTrusted = isSummarized(function) || function.getName().contains("5davit7fortran");
    for (Instruction *object : findAll<Instruction>(function))
      if (isObject(*object))
        sort(*object, isTrusted && llvm::isa<AllocaInst>(object) ? EnumSet<Audience>()
                                                                 : audiences.at(object));
  }

  void run() {
    if (!fixed.empty() || !arrays.empty() || !blocks.empty())
      dropTailMarks();
    gatherFixedSlots(function);
    placeFixed();
    moveArraysToBuffer(function, arrays, takeBuffer(arrays.empty() ? 0 : arrayBufferBytes),
                       arrayAudience);
    for (const auto &[call, audience] : blocks)
      if (const uint64_t bytes = takeBuffer(blockBufferBytes))
        useBufferIfItFits(*call, bytes, audience);
  }

private:
  /// A slot of fixed size, or a block that could be one.
  struct Variable {
    Instruction *object;
    uint64_t bytes;
    EnumSet<Audience> audience;
  };

  void sort(Instruction &object, EnumSet<Audience> audience) {
    if (auto *call = llvm::dyn_cast<CallInst>(&object))
      return sortBlock(*call, audience);
    auto &slot = llvm::cast<AllocaInst>(object);
    if (llvm::isa<llvm::ConstantInt>(slot.getArraySize()) && !cycles.getCycle(slot.getParent())) {
      if (!slot.isStaticAlloca())
        slot.moveBefore(function.getEntryBlock().begin());
      fixed.push_back({&slot, bytesOf(slot), audience});
    } else {
      arrays.push_back(&slot);
      arrayAudience |= audience;
    }
  }

  void sortBlock(CallInst &call, EnumSet<Audience> audience) {
    if (audience.hasAny({Audience::Caller, Audience::Anyone}) ||
        !hasOneBlockAtATime(call, cycles) ||
        (audience.hasAny(Audience::Team) && !isMadeByReceivers(call)))
      return;
    if (const auto *bytes = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0)))
      fixed.push_back({&call, bytes->getZExtValue(), audience});
    else
      blocks.emplace_back(&call, audience);
  }

  /// `tail` says that a callee does not touch its caller's stack, which may get new slots here.
  void dropTailMarks() {
    for (CallInst *call : findAll<CallInst>(function))
      if (call->getTailCallKind() == CallInst::TCK_Tail)
        call->setTailCall(false);
  }

  /// Erases the frees of blocks that have become variables, here or at team level.
  void eraseIdleFrees() {
    for (CallInst *call : findAll<CallInst>(function)) {
      if (storageCallOf(*call) != StorageCall::Free || call->arg_size() != 1)
        continue;
      llvm::SmallVector<const llvm::Value *> objects;
      llvm::getUnderlyingObjects(call->getArgOperand(0), objects);
      if (llvm::all_of(objects, [](const llvm::Value *object) {
            return llvm::isa<AllocaInst, llvm::ConstantPointerNull>(object) ||
                   object->getType()->getPointerAddressSpace() == teamSharedAddressSpace;
          }))
        call->eraseFromParent();
    }
  }

  /// Returns the slot in which the block now lies, at that offset.
  AllocaInst *replaceBlock(Instruction &block, uint64_t bytes, uint64_t offset) {
    AllocaInst *slot = createBuffer(function, offset + bytes);
    llvm::IRBuilder<> ir(&block);
    block.replaceAllUsesWith(offset ? ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), slot, offset)
                                    : slot);
    block.eraseFromParent();
    return slot;
  }

  /// The smallest variables get the stack first.
  void placeFixed() {
    std::ranges::sort(fixed, {}, &Variable::bytes);
    llvm::SmallVector<AllocaInst *> forHeap, forTeam;
    for (const auto [object, bytes, audience] : fixed) {
      auto *slot = llvm::dyn_cast<AllocaInst>(object);
      if (!audience.hasAny(Audience::Anyone) && bytes <= std::max(budget, smallBytes)) {
        budget -= std::min(budget, bytes);
        slot = slot ? slot : replaceBlock(*object, bytes, 0);
        if (audience.hasAny(Audience::Team))
          forTeam.push_back(slot);
      } else if (slot) {
        forHeap.push_back(slot);
      } else if (storageCallOf(*object) == StorageCall::Allocate && bytes <= mostPlannedBytes) {
        // It stays on the heap, but as a variable, whose size the plan counts.
        forHeap.push_back(replaceBlock(*object, bytes, device::unfreedOffset));
      }
    }
    eraseIdleFrees();
    moveToHeap(function, forHeap);
    movePrimarysToTeam(function, forTeam);
  }

  /// Takes at most half of the budget, to leave some for the next buffer and for callers.
  uint64_t takeBuffer(uint64_t wanted) {
    const uint64_t bytes = llvm::alignDown(std::min(wanted, budget / 2), smallBytes);
    budget -= bytes;
    return bytes;
  }

  Function &function;
  uint64_t budget;
  llvm::CycleInfo cycles;
  llvm::SmallVector<Variable> fixed;
  llvm::SmallVector<AllocaInst *> arrays;
  EnumSet<Audience> arrayAudience;
  llvm::SmallVector<std::pair<CallInst *, EnumSet<Audience>>> blocks;
};

} // namespace

void placeThreadVariables(llvm::Module &module) {
  llvm::SmallVector<Instruction *> objects;
  for (Function &function : module)
    for (Instruction &instruction : llvm::instructions(function))
      if (isObject(instruction))
        objects.push_back(&instruction);
  const CallTargets targets(module);
  const Audiences audiences = findAudiences(objects, targets, Extent::WholeProgram);

  // Callees choose first, since they are likely to run more often.
  CallTree(module, &targets).measureStacks([&](const CallTree::Group &group, uint64_t below) {
    const uint64_t left = group.isRecursive ? 0 : stackBudget - std::min(below, stackBudget);
    for (Function *function : group.functions) {
      FramePlacer(*function, audiences, std::max(left, leastBudget)).run();
      if (group.isRecursive) {
        llvm::IRBuilder<> ir = builderAtStart(*function);
        callRuntime(ir, "__davit_check_stack");
      }
    }
  });
}

} // namespace davit::gpu
