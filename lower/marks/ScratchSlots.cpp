#include "lower/marks/ScratchSlots.h"

#include "lower/core/InstructionEffects.h"
#include "lower/marks/Format.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {
namespace {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::dyn_cast;

/// Whether the slot only ever holds an exception in flight, or constants that say where to go on
/// after a cleanup. Those stay in their slot while destructors are called.
bool holdsControlState(const AllocaInst &slot) {
  const auto isState = [](const llvm::Value *value) {
    const auto *part = dyn_cast<llvm::ExtractValueInst>(value);
    return llvm::isa<llvm::LandingPadInst>(part ? part->getAggregateOperand() : value);
  };
  const auto onlyBranches = [](const llvm::User *user) {
    return !llvm::isa<llvm::LoadInst>(user) ||
           llvm::all_of(user->users(), llvm::IsaPred<llvm::SwitchInst, llvm::BranchInst>);
  };
  const bool isOnlyBranchedOn = llvm::all_of(slot.users(), onlyBranches);
  return llvm::all_of(slot.users(), [&](const llvm::User *user) {
    const auto *store = dyn_cast<llvm::StoreInst>(user);
    return !store || isState(store->getValueOperand()) ||
           (isOnlyBranchedOn && llvm::isa<llvm::ConstantInt>(store->getValueOperand()));
  });
}

bool isConstruct(const llvm::Instruction &instruction) {
  return llvm::is_contained({Kind::Begin, Kind::End, Kind::Mark}, kindOf(instruction));
}

bool maySynchronize(const llvm::Instruction &instruction) {
  return kindOf(instruction) != Kind::None ? isConstruct(instruction)
                                           : mayHave(effectsOf(instruction), Effect::Synchronizes);
}

/// Finds the slots that are dead at each instruction of some kind.
class Liveness {
public:
  using Predicate = bool (*)(const llvm::Instruction &);
  Liveness(llvm::ArrayRef<AllocaInst *> candidates, Predicate where) : mayPassData(where) {
    for (const AllocaInst *slot : candidates)
      slots.try_emplace(slot);
    if (!slots.empty())
      for (const BasicBlock &block : *candidates.front()->getFunction())
        scan(block);
  }

  void addDeadSlots(llvm::DenseSet<const AllocaInst *> &found) const {
    for (const auto &[variable, slot] : slots)
      if (!slot.crosses && !crossesInEarlierBlock(variable, slot))
        found.insert(llvm::cast<AllocaInst>(variable));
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

  Predicate mayPassData;
  llvm::DenseMap<const llvm::Value *, Slot> slots;
  /// The slots that the last stretch of each block stores to.
  llvm::DenseSet<std::pair<const llvm::Value *, const BasicBlock *>> storedLast;
  llvm::DenseSet<const BasicBlock *> passingData;
  unsigned stretch = 0;
};

} // namespace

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

llvm::DenseSet<const AllocaInst *> findScratchSlots(llvm::ArrayRef<AllocaInst *> slots) {
  llvm::SmallVector<AllocaInst *> ofControl, others;
  for (AllocaInst *slot : slots)
    if (isOnlyAccessedWhole(*slot))
      (holdsControlState(*slot) ? ofControl : others).push_back(slot);
  llvm::DenseSet<const AllocaInst *> scratch;
  Liveness(ofControl, isConstruct).addDeadSlots(scratch);
  Liveness(others, maySynchronize).addDeadSlots(scratch);
  return scratch;
}

} // namespace davit::marks
