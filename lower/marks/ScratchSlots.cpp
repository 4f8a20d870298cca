#include "lower/marks/ScratchSlots.h"

#include "analysis/KnownFunctions.h"
#include "lower/marks/Format.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {
namespace {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::dyn_cast;

bool isOnlyAccessedWhole(const AllocaInst &slot) {
  return !slot.isArrayAllocation() && llvm::all_of(slot.users(), [&](const llvm::User *user) {
    if (const auto *load = dyn_cast<llvm::LoadInst>(user))
      return load->isSimple() && load->getType() == slot.getAllocatedType();
    if (const auto *store = dyn_cast<llvm::StoreInst>(user))
      return store->isSimple() && store->getValueOperand() != &slot &&
             store->getValueOperand()->getType() == slot.getAllocatedType();
    return llvm::isa<llvm::LifetimeIntrinsic>(user) ||
           kindOf(*llvm::cast<llvm::Instruction>(user)) == Kind::Slots;
  });
}

/// Whether a value that a slot holds across this instruction may be meant for another thread.
bool mayPassData(const llvm::Instruction &instruction) {
  const Kind kind = kindOf(instruction);
  if (kind != Kind::None)
    return kind != Kind::Slots && kind != Kind::Value;
  const auto *call = dyn_cast<llvm::CallBase>(&instruction);
  const llvm::StringRef callee = call ? call->getCalledOperand()->getName() : "";
  return instruction.isAtomic() || (callee.contains("lock") && isOpenMpRoutine(callee));
}

class Liveness {
public:
  explicit Liveness(llvm::ArrayRef<AllocaInst *> candidates) {
    for (const AllocaInst *slot : candidates)
      if (isOnlyAccessedWhole(*slot))
        slots.try_emplace(slot);
    if (!slots.empty())
      for (const BasicBlock &block : *candidates.front()->getFunction())
        scan(block);
  }

  llvm::DenseSet<const AllocaInst *> findScratch() const {
    llvm::DenseSet<const AllocaInst *> scratch;
    for (const auto &[variable, slot] : slots)
      if (!slot.crosses && !crossesInEarlierBlock(variable, slot))
        scratch.insert(llvm::cast<AllocaInst>(variable));
    return scratch;
  }

private:
  struct Slot {
    unsigned storedIn = 0; ///< The stretch of its latest store.
    bool crosses = false;
    llvm::SmallVector<const BasicBlock *, 1> liveInto;
  };

  // A stretch ends with its block, and at each instruction that may pass data.
  void scan(const BasicBlock &block) {
    const unsigned firstStretch = ++stretch;
    llvm::SmallVector<const llvm::Value *> stored;
    for (const llvm::Instruction &instruction : block) {
      const auto known = slots.find(llvm::getLoadStorePointerOperand(&instruction));
      if (mayPassData(instruction)) {
        ++stretch;
        stored.clear();
        passingData.insert(&block);
      } else if (known == slots.end() || known->second.storedIn == stretch) {
        continue;
      } else if (llvm::isa<llvm::StoreInst>(instruction)) {
        known->second.storedIn = stretch;
        stored.push_back(known->first);
      } else if (stretch == firstStretch) {
        known->second.liveInto.push_back(&block);
      } else {
        known->second.crosses = true;
      }
    }
    for (const llvm::Value *slot : stored)
      storedLast.insert({slot, &block});
  }

  bool crossesInEarlierBlock(const llvm::Value *variable, const Slot &slot) const {
    llvm::SmallPtrSet<const BasicBlock *, 8> seen;
    for (auto pending = slot.liveInto; !pending.empty();) {
      for (const BasicBlock *earlier : llvm::predecessors(pending.pop_back_val())) {
        if (storedLast.contains({variable, earlier}) || !seen.insert(earlier).second)
          continue;
        if (passingData.contains(earlier))
          return true;
        pending.push_back(earlier);
      }
    }
    return false;
  }

  llvm::DenseMap<const llvm::Value *, Slot> slots;
  /// The slots that the last stretch of each block stores to.
  llvm::DenseSet<std::pair<const llvm::Value *, const BasicBlock *>> storedLast;
  llvm::DenseSet<const BasicBlock *> passingData;
  unsigned stretch = 0;
};

} // namespace

llvm::DenseSet<const AllocaInst *> findScratchSlots(llvm::ArrayRef<AllocaInst *> slots) {
  return Liveness(slots).findScratch();
}

} // namespace davit::marks
