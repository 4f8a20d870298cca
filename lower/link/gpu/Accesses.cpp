#include "lower/link/gpu/Tuning.h"

#include "lower/core/InstructionEffects.h"
#include "lower/gpu/DeviceCalls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::gpu {
namespace {

using llvm::Instruction;
using llvm::LoadInst;
using llvm::Value;

constexpr unsigned genericAddressSpace = 0, globalAddressSpace = 1;
// Each load is compared with each write, so a kernel with more gets no read-only loads.
constexpr size_t mostWrites = 32;
// A loaded value is followed through at most this many instructions.
constexpr size_t mostUsers = 256;

/// Whether the value is a generic pointer into a stack or team-shared memory, or is made of one.
bool exposesOtherMemory(const Value *value) {
  if (const auto *cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(value))
    return cast->getSrcAddressSpace() > globalAddressSpace;
  const auto *constant = llvm::dyn_cast<llvm::Constant>(value);
  return llvm::isa<llvm::AllocaInst>(value) ||
         (constant && !llvm::isa<llvm::GlobalValue>(constant) &&
          llvm::any_of(constant->operand_values(), exposesOtherMemory));
}

void markGlobalPointers(llvm::Function &kernel) {
  for (LoadInst *load : findAll<LoadInst>(kernel)) {
    llvm::IRBuilder<> ir(load->getNextNode());
    if (load->getType() != ir.getPtrTy(genericAddressSpace))
      continue;
    Value *global = ir.CreateAddrSpaceCast(load, ir.getPtrTy(globalAddressSpace));
    load->replaceUsesWithIf(ir.CreateAddrSpaceCast(global, load->getType()),
                            [&](llvm::Use &use) { return use.getUser() != global; });
  }
}

bool isTeamShared(const Value *address) {
  return llvm::getUnderlyingObject(address)->getType()->getPointerAddressSpace() ==
         teamSharedAddressSpace;
}

/// The kernel's parameter that the address comes from, or null, and whether by way of a load.
std::pair<const Value *, bool> originOf(const Value *address) {
  const Value *object = llvm::getUnderlyingObject(address, /*MaxLookup=*/0);
  const auto *load = llvm::dyn_cast<LoadInst>(object);
  if (load)
    object = llvm::getUnderlyingObject(load->getPointerOperand(), /*MaxLookup=*/0);
  return {llvm::dyn_cast<llvm::Argument>(object), load != nullptr};
}

/// Alias types in an inlined function hold for one call only, so the origins must differ too.
bool areApart(const LoadInst &load, const Instruction &write, llvm::AAResults &aliases) {
  const auto *store = llvm::dyn_cast<llvm::StoreInst>(&write);
  if (!store)
    return false;
  const auto read = originOf(load.getPointerOperand()),
             written = originOf(store->getPointerOperand());
  return read.first && written.first && read != written &&
         aliases.isNoAlias(llvm::MemoryLocation::get(&load), llvm::MemoryLocation::get(store));
}

bool isBarrier(const Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.nvvm.barrier.cta");
}

/// Whether the instruction may order accesses of different threads in another way than a barrier.
bool ordersThreads(const Instruction &instruction) {
  if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return !isBarrier(*call) && call->mayWriteToMemory() && !call->onlyAccessesInaccessibleMemory();
  if (const auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->getOrdering() != relaxedOrder || !update->use_empty();
  return instruction.isAtomic() || instruction.isVolatile();
}

/// LLVM and ptxas may delay a read-only load until its value is needed, past any write or barrier.
class Timing {
public:
  Timing(llvm::Function &kernel, llvm::ArrayRef<const Instruction *> all)
      : dominators(kernel), barriers(all) {}

  /// Whether the load is over before any thread of the team makes any of the writes.
  bool isOverBefore(const LoadInst &load, llvm::ArrayRef<const Instruction *> writes) const {
    const auto later = llvm::filter_to_vector(
        barriers, [&](const Instruction *barrier) { return reaches(&load, barrier); });
    const auto comesAfter = [&](const Instruction *write) {
      const auto follows = [&](const Instruction *other) { return reaches(write, other); };
      const auto precedes = [&](const Instruction *at) { return dominators.dominates(at, write); };
      return !follows(&load) && llvm::none_of(barriers, follows) && llvm::any_of(later, precedes);
    };
    return llvm::all_of(writes, comesAfter) && isUsedUpBefore(load, later);
  }

private:
  bool reaches(const Instruction *from, const Instruction *to) const {
    return llvm::isPotentiallyReachable(from, to, nullptr, &dominators);
  }

  bool isUsedUpBefore(const LoadInst &load, llvm::ArrayRef<const Instruction *> later) const {
    llvm::SmallSetVector<const Instruction *, 16> users;
    users.insert(&load);
    for (size_t i = 0; i < users.size(); ++i) {
      const auto precedes = [&](const Instruction *barrier) { return reaches(barrier, users[i]); };
      if (i == mostUsers || llvm::any_of(later, precedes))
        return false;
      for (const llvm::User *user : users[i]->users())
        users.insert(llvm::cast<Instruction>(user));
    }
    return true;
  }

  llvm::DominatorTree dominators;
  llvm::ArrayRef<const Instruction *> barriers;
};

void markReadOnlyLoads(llvm::Function &kernel) {
  llvm::SmallVector<const Instruction *> writes, barriers;
  for (const Instruction &instruction : llvm::instructions(kernel)) {
    if (ordersThreads(instruction))
      return;
    if (isBarrier(instruction))
      barriers.push_back(&instruction);
    else if (llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst>(instruction) &&
             !isTeamShared(llvm::MemoryLocation::get(&instruction).Ptr))
      writes.push_back(&instruction);
  }
  if (writes.size() + barriers.size() > mostWrites)
    return;

  const llvm::TargetLibraryInfoImpl noLibrary(kernel.getParent()->getTargetTriple());
  const llvm::TargetLibraryInfo library(noLibrary);
  llvm::TypeBasedAAResult types(/*UsingTypeSanitizer=*/false);
  llvm::AAResults aliases(library);
  aliases.addAAResult(types);
  const Timing timing(kernel, barriers);
  for (LoadInst *load : findAll<LoadInst>(kernel)) {
    if (!originOf(load->getPointerOperand()).first || isTeamShared(load->getPointerOperand()))
      continue;
    const auto overlapping = llvm::filter_to_vector(
        writes, [&](const Instruction *write) { return !areApart(*load, *write, aliases); });
    if (overlapping.empty() || timing.isOverBefore(*load, overlapping))
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(kernel.getContext(), {}));
  }
}

} // namespace

void refineAccesses(llvm::Function &kernel) {
  // A kernel that makes no generic pointer to other memory can find no valid one either.
  const auto escapes = [](const llvm::Use &operand) {
    return exposesOtherMemory(operand) && useBy(operand).hasAny(AddressUse::Escapes);
  };
  for (const Instruction &instruction : llvm::instructions(kernel))
    if ((llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) ||
        exposesOtherMemory(&instruction) || llvm::any_of(instruction.operands(), escapes))
      return;
  markReadOnlyLoads(kernel);
  markGlobalPointers(kernel);
}

} // namespace davit::gpu
