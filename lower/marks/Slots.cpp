#include "lower/marks/Slots.h"

#include "lower/marks/ScratchSlots.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::marks {
namespace {

using llvm::AllocaInst;
using llvm::Instruction;
/// Regions, each with one of its instructions.
using Places = llvm::SmallMapVector<const HostRegion *, Instruction *, 2>;

struct Slot {
  /// The outermost region that may have it, and the one in which its `alloca` stands.
  const HostRegion *made = nullptr, *standsIn = nullptr;
  Places declarations, uses;
  /// Of the last store to it that has been seen.
  const HostRegion *storedIn = nullptr;
  llvm::SmallVector<std::pair<const HostRegion *, Instruction *>, 0> lifetimeMarkers;
};

const HostRegion *innermostHolding(const Places &places, const HostRegion *also = nullptr) {
  const HostRegion *common = also ? also : places.front().first;
  for (const HostRegion *region : llvm::make_first_range(places))
    while (!common->holds(region))
      common = common->parent;
  return common;
}

bool followsId(const AllocaInst &variable, const HostRegion &region) {
  const AllocaInst *id = idSlotOf(*region.begin);
  return id->getParent() == variable.getParent() && id->comesBefore(&variable);
}

/// The one store to a slot that holds a pointer and is otherwise only loaded, as that of a C++
/// reference is. Null for any other slot.
llvm::StoreInst *bindingOfReference(AllocaInst &slot) {
  if (!slot.getAllocatedType()->isPointerTy() || !isOnlyAccessedWhole(slot))
    return nullptr;
  const auto asStore = [](llvm::User *user, bool) { return llvm::dyn_cast<llvm::StoreInst>(user); };
  return llvm::find_singleton<llvm::StoreInst>(slot.users(), asStore);
}

class Planner {
public:
  Planner(const Regions &found, SlotDefault given, Terms &common)
      : regions(found), byDefault(given), terms(common) {}

  SlotPlan run() {
    // A region may begin in the entry block, and a slot that is hoisted later may land in it.
    const HostRegion &body = regions.all.front();
    for (Instruction &instruction : *regions.pieces.front().last->getParent())
      if (AllocaInst *variable = asSlot(instruction))
        slots[variable].made = &body;
    for (const HostRegion &region : regions.all)
      for (const PieceId id : region.pieces)
        for (Instruction &instruction : regions.pieces[id].instructions())
          visit(instruction, region);

    for (Slot &slot : llvm::make_second_range(slots)) {
      if (slot.declarations.empty() && slot.standsIn)
        slot.made = slot.standsIn;
      // A use outside that region is reported when it is lifted.
      slot.uses.remove_if([&](auto use) { return !slot.made->holds(use.first); });
      slot.declarations.remove_if([&](auto use) { return !slot.made->holds(use.first); });
    }

    // Being a scratch slot matters for a capture, and for a pointer that a clause may rebind.
    llvm::SmallVector<AllocaInst *> candidates;
    for (const auto &[variable, slot] : slots)
      if ((variable->getAllocatedType()->isPointerTy() && slot.uses.size() > 1) ||
          llvm::any_of(slot.uses, [&](auto use) { return isCaptured(slot, use.first); }))
        candidates.push_back(variable);
    plan.scratch = findScratchSlots(candidates);
    for (const auto &[variable, slot] : slots) {
      const bool isScratch = plan.scratch.contains(variable);
      place(variable, slot, isScratch ? oneForEachUser(slot) : findHomes(*variable, slot),
            /*keepsLifetime=*/!isScratch && !regions.hasScan);
      if (!isScratch)
        copyIntoTasks(*variable, slot);
    }
    return std::move(plan);
  }

private:
  AllocaInst *asSlot(Instruction &instruction) const {
    auto *slot = llvm::dyn_cast<AllocaInst>(&instruction);
    return slot && llvm::isa<llvm::ConstantInt>(slot->getArraySize()) && !regions.isId(slot)
               ? slot
               : nullptr;
  }

  void visit(Instruction &instruction, const HostRegion &region) {
    if (AllocaInst *variable = asSlot(instruction)) {
      Slot &slot = slots[variable];
      slot.standsIn = &region;
      slot.made = variable->isStaticAlloca() ? &regions.all.front() : &region;
    }
    if (withoutIdleCasts(&instruction) != &instruction)
      return;
    const auto *marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
    const bool declares = marker ? marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start
                                 : kindOf(instruction) == Kind::Slots;
    for (llvm::Value *operand : instruction.operand_values()) {
      auto *variable = llvm::dyn_cast<AllocaInst>(withoutIdleCasts(operand));
      auto *const known = variable ? slots.find(variable) : slots.end();
      if (known == slots.end())
        continue;
      Slot &slot = known->second;
      if (llvm::isa<llvm::StoreInst>(instruction))
        slot.storedIn = &region;
      if (marker)
        slot.lifetimeMarkers.emplace_back(&region, &instruction);
      if (declares || !marker)
        (declares ? slot.declarations : slot.uses).try_emplace(&region, &instruction);
    }
  }

  /// The region that declares the slot for a use in `region`; null if none does.
  static const HostRegion *declarationFor(const Slot &slot, const HostRegion *region) {
    if (slot.declarations.empty())
      return slot.made;
    while (region && !slot.declarations.contains(region))
      region = region->parent;
    return region;
  }

  static bool isCaptured(const Slot &slot, const HostRegion *user) {
    const HostRegion *home = declarationFor(slot, user);
    return !home || home->outlined != user->outlined;
  }

  /// A reference's slot may be gone or bound anew when a task runs, and the source cannot name it.
  void copyIntoTasks(AllocaInst &variable, const Slot &slot) {
    std::optional<const llvm::StoreInst *> binding;
    for (const HostRegion *user : llvm::make_first_range(slot.uses)) {
      if (!slot.storedIn || !slot.storedIn->holds(user))
        continue;
      for (; user != slot.storedIn && !slot.declarations.contains(user); user = user->parent) {
        if (user->isTask && (binding ? *binding : binding.emplace(bindingOfReference(variable))) &&
            dominators(variable).dominates(*binding, user->begin))
          plan.references[user].insert(&variable);
      }
    }
  }

  const llvm::DominatorTree &dominators(Instruction &any) {
    return tree ? *tree : tree.emplace(*any.getFunction());
  }

  static Places oneForEachUser(const Slot &slot) {
    Places homes;
    for (const HostRegion *user : llvm::make_first_range(slot.uses))
      homes[user->outlined == slot.made->outlined ? slot.made : user->outlined] = nullptr;
    return homes;
  }

  Places findHomes(const AllocaInst &variable, const Slot &slot) {
    const auto *const stray = llvm::find_if(
        slot.uses, [&](auto use) { return declarationFor(slot, use.first) == nullptr; });
    if (!slot.declarations.empty() && stray == slot.uses.end())
      return slot.declarations;
    Places homes;
    homes[slot.declarations.empty() ? findUndeclaredHome(variable, slot)
                                    : widen(variable, slot, *stray->second)] = nullptr;
    return homes;
  }

  /// For a slot with a use outside all the regions that declare it.
  const HostRegion *widen(const AllocaInst &variable, const Slot &slot, const Instruction &stray) {
    const HostRegion *home = innermostHolding(slot.uses, innermostHolding(slot.declarations));
    for (const auto &[region, declaration] : slot.declarations) {
      if (region->outlined == home->outlined)
        continue;
      terms.error(stray, describe(variable, "a stack slot") +
                             " is private to a region, but is used outside it; to share it, "
                             "declare it before the begin mark");
      terms.note(*declaration, "it is declared here");
      break;
    }
    return home;
  }

  const HostRegion *findUndeclaredHome(const AllocaInst &variable, const Slot &slot) {
    const bool mayBeHoisted = variable.isStaticAlloca() && !slot.made->begin;
    if (!mayBeHoisted || slot.uses.empty() || byDefault == SlotDefault::Shared)
      return slot.made;
    const HostRegion *innermost = innermostHolding(slot.uses);
    while (byDefault == SlotDefault::Ordered && innermost->begin &&
           !followsId(variable, *innermost))
      innermost = innermost->parent;
    if (byDefault != SlotDefault::None)
      return innermost;
    if (innermost->outlined != slot.made) {
      terms.error(*slot.uses.front().second,
                  "only this region uses " + describe(variable, "a hoisted stack slot") +
                      ", which may be private to it or shared; name it in '" + nameOf(Kind::Slots) +
                      "' or 'llvm.lifetime.start' where it is declared, or declare "
                      "'module \"slots\"'");
      terms.note(*innermost->outlined->begin, "the region begins here");
    }
    return slot.made;
  }

  void place(AllocaInst *variable, const Slot &slot, const Places &homes, bool keepsLifetime) {
    if (!homes.contains(slot.standsIn))
      plan.moved.insert(variable);
    for (const HostRegion *home : llvm::make_first_range(homes))
      if (home != slot.standsIn)
        plan.onEntry[home].push_back(variable);
    // A slot is dead until its lifetime starts, so its markers are kept only all together.
    const auto isAtHome = [&](auto marker) { return homes.contains(marker.first); };
    if (keepsLifetime && llvm::all_of(slot.lifetimeMarkers, isAtHome))
      plan.lifetimeMarkers.insert_range(llvm::make_second_range(slot.lifetimeMarkers));
  }

  const Regions &regions;
  SlotDefault byDefault;
  Terms &terms;
  llvm::MapVector<AllocaInst *, Slot> slots;
  std::optional<llvm::DominatorTree> tree;
  SlotPlan plan;
};

} // namespace

SlotPlan planSlots(const Regions &regions, SlotDefault byDefault, Terms &terms) {
  return Planner(regions, byDefault, terms).run();
}

} // namespace davit::marks
