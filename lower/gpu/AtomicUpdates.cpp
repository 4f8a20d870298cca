#include "lower/gpu/AtomicUpdates.h"

#include "lower/core/InstructionEffects.h"
#include "lower/gpu/DeviceCalls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace davit::gpu {
namespace {

using llvm::AtomicRMWInst;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::LoadInst;

std::optional<AtomicRMWInst::BinOp> atomicFormOf(const Instruction &operation) {
  using enum AtomicRMWInst::BinOp;
  using Form = std::pair<unsigned, AtomicRMWInst::BinOp>;
  static constexpr std::array<Form, 5> ofInstructions{{{Instruction::Add, Add},
                                                       {Instruction::FAdd, FAdd},
                                                       {Instruction::And, And},
                                                       {Instruction::Or, Or},
                                                       {Instruction::Xor, Xor}}};
  static constexpr std::array<Form, 6> ofIntrinsics{{{llvm::Intrinsic::smax, Max},
                                                     {llvm::Intrinsic::smin, Min},
                                                     {llvm::Intrinsic::umax, UMax},
                                                     {llvm::Intrinsic::umin, UMin},
                                                     {llvm::Intrinsic::maxnum, FMax},
                                                     {llvm::Intrinsic::minnum, FMin}}};
  const auto *call = dyn_cast<llvm::IntrinsicInst>(&operation);
  for (const auto &[code, form] :
       call ? llvm::ArrayRef<Form>(ofIntrinsics) : llvm::ArrayRef<Form>(ofInstructions))
    if (code == (call ? call->getIntrinsicID() : operation.getOpcode()))
      return form;
  return std::nullopt;
}

struct Update {
  llvm::StoreInst *store;
  Instruction *operation;
  LoadInst *old, *operand;
};

std::optional<Update> matchUpdate(Instruction &write) {
  auto *store = dyn_cast<llvm::StoreInst>(&write);
  auto *operation = store ? dyn_cast<Instruction>(store->getValueOperand()) : nullptr;
  if (!operation || !store->isSimple() || !operation->hasOneUse() || !atomicFormOf(*operation))
    return std::nullopt;
  auto *old = dyn_cast<LoadInst>(operation->getOperand(0));
  auto *operand = dyn_cast<LoadInst>(operation->getOperand(1));
  const uint64_t bits = operation->getType()->getPrimitiveSizeInBits();
  if (!old || !operand || old->getPointerOperand() != store->getPointerOperand() ||
      !old->isSimple() || !old->hasOneUse() || !operand->hasOneUse() ||
      old->getParent() != store->getParent() || old->getType()->isVectorTy() ||
      (bits != 32 && bits != 64) || store->getAlign().value() * 8 < bits)
    return std::nullopt;
  return Update{store, operation, old, operand};
}

} // namespace

bool makeUpdatesAtomic(llvm::Function &combiner) {
  llvm::SmallVector<Update> updates;
  llvm::SmallPtrSet<const llvm::Value *, 4> updateLoads, updatedObjects;
  llvm::SmallVector<const Instruction *> reads;
  for (Instruction &instruction : llvm::instructions(combiner)) {
    const EffectSet effects = effectsOf(instruction);
    if (effects == Effect::Reads) {
      reads.push_back(&instruction);
    } else if (!effects.empty()) {
      const std::optional<Update> update = matchUpdate(instruction);
      if (!update)
        return false;
      updates.push_back(*update);
      updateLoads.insert({update->old, update->operand});
      updatedObjects.insert(llvm::getUnderlyingObject(update->old->getPointerOperand()));
    }
  }

  // Any other read must be of a slot, or of a parameter's descriptor and not of its data.
  const auto isHarmless = [&](const Instruction *read) {
    const auto *copy = dyn_cast<llvm::MemTransferInst>(read);
    const llvm::Value *address = copy ? copy->getSource() : llvm::getLoadStorePointerOperand(read);
    const llvm::Value *object = address ? llvm::getUnderlyingObject(address) : nullptr;
    return updateLoads.contains(read) ||
           (llvm::isa_and_nonnull<llvm::AllocaInst, llvm::Argument>(object) &&
            !updatedObjects.contains(object));
  };
  if (updates.empty() || !llvm::all_of(reads, isHarmless))
    return false;

  for (const auto [store, operation, old, operand] : updates) {
    llvm::IRBuilder<>(store).CreateAtomicRMW(*atomicFormOf(*operation), old->getPointerOperand(),
                                             operand, store->getAlign(),
                                             llvm::AtomicOrdering::Monotonic);
    for (Instruction *part : std::initializer_list<Instruction *>{store, operation, old})
      part->eraseFromParent();
  }
  return true;
}

} // namespace davit::gpu
