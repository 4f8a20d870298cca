// Lanes share one slot for each private variable. That is harmless once the slot has become a
// register, so accesses to such slots are never declared independent: while one remains in memory,
// LLVM falls back on its own analysis of the loop.

#include "lower/openmp/Simd.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"
#include "lower/core/InstructionEffects.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Surroundings.h"
#include "lower/scalar/Flags.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

namespace davit {
namespace {

// Beyond this LLVM ignores a width.
constexpr int64_t widestVector = 64;

using Blocks = llvm::SmallSetVector<llvm::BasicBlock *, 8>;

Blocks blocksOf(llvm::BranchInst *latch) {
  Blocks blocks;
  blocks.insert(latch->getSuccessor(0));
  blocks.insert(latch->getParent());
  for (size_t i = 1; i < blocks.size(); ++i)
    blocks.insert_range(llvm::predecessors(blocks[i]));
  return blocks;
}

/// A callback may put its slots anywhere in the entry block, so they are found by their uses.
void findSlotsUsedOnlyIn(const Blocks &blocks, llvm::SmallPtrSetImpl<llvm::Value *> &slots) {
  const auto isInside = [&](llvm::User *user) {
    return blocks.contains(llvm::cast<llvm::Instruction>(user)->getParent());
  };
  llvm::SmallPtrSet<llvm::Value *, 8> seen;
  for (llvm::BasicBlock *block : blocks)
    for (llvm::Instruction &instruction : *block)
      for (llvm::Value *operand : instruction.operands())
        if (llvm::isa<llvm::AllocaInst>(operand) && seen.insert(operand).second &&
            llvm::all_of(operand->users(), isInside))
          slots.insert(operand);
}

llvm::SmallVector<llvm::Instruction *> loadsAndStoresIn(const Blocks &blocks) {
  llvm::SmallVector<llvm::Instruction *> accesses;
  for (llvm::BasicBlock *block : blocks)
    for (llvm::Instruction &instruction : *block)
      if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
        accesses.push_back(&instruction);
  return accesses;
}

llvm::Value *objectOf(llvm::Instruction *access) {
  return llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(access), /*MaxLookup=*/0);
}

} // namespace

Lanes::Lanes(FunctionLowering &lowering, SimdOp simd, bool anyOrder, bool flatCopies)
    : fn(lowering), op(simd), concurrent(anyOrder), flat(flatCopies) {
  fn.takeAll<SafelenClause, SimdlenClause>(op);
  condition = fn.value(fn.take<IfClause>(op).ifExpr());
  streamed = fn.values(fn.take<NontemporalClause>(op).nontemporalVars());
  const auto aligned = fn.take<AlignedClause>(op);
  for (auto [pointer, bytes] : llvm::zip(aligned.alignedVars(), aligned.alignments()))
    fn.b.CreateAlignmentAssumption(fn.module.output.getDataLayout(), fn.value(pointer),
                                   fn.b.getInt64(bytes));
  lastOuterSlot = fn.entry()->getTerminator()->getPrevNode();
}

void Lanes::emitVersions(Emit loop) {
  const auto isInnerIf = [&](Op nested) { return nested != op && nested.as<SimdOp>().ifExpr(); };
  const auto scalar = [&] {
    vectorize = false;
    loop();
    vectorize = true;
  };
  if (!condition || condition == fn.b.getTrue())
    loop();
  else if (condition == fn.b.getFalse() || anyOpIn(op, isInnerIf))
    scalar();
  else
    fn.emitIf(condition, loop, scalar);
}

bool Lanes::isPerLane(llvm::Value *object) const {
  return around(fn).privateCopies.contains(object) || bodySlots.contains(object);
}

bool Lanes::iterationsAreIndependent(llvm::ArrayRef<llvm::Instruction *> accesses) const {
  // With `safelen`, iterations that are further apart may depend on each other.
  if (!flat || op.safelen() || anyOpIn(op, isAnyOf<OrderedOp, ScanOp>))
    return false;
  auto slots = bodySlots;
  for (llvm::Instruction *access : accesses)
    if (isPerLane(objectOf(access)))
      slots.insert(objectOf(access));
  return llvm::all_of(slots, isOnlyAccessed);
}

void Lanes::annotate(llvm::BranchInst *latch, llvm::SmallVectorImpl<llvm::Metadata *> &hints) {
  if (!op && !concurrent)
    return;
  llvm::LLVMContext &context = fn.module.context;
  const Blocks blocks = blocksOf(latch);
  const llvm::SmallVector<llvm::Instruction *> accesses = loadsAndStoresIn(blocks);
  for (llvm::Instruction *access : accesses)
    if (llvm::is_contained(streamed, objectOf(access)) ||
        llvm::is_contained(streamed, llvm::getLoadStorePointerOperand(access)))
      markNontemporal(access);

  vectorize &= platformOf(fn).hasVectorLanes();
  if (op)
    hints.push_back(loopHint(context, "vectorize.enable", fn.b.getInt1(vectorize)));
  if (!vectorize)
    return;
  if (const uint32_t width = std::min(op.simdlen() ? op.simdlen() : op.safelen(), widestVector))
    hints.push_back(loopHint(context, "vectorize.width", fn.b.getInt32(llvm::bit_floor(width))));

  for (llvm::Instruction *slot = fn.entry()->getTerminator()->getPrevNode(); slot != lastOuterSlot;
       slot = slot->getPrevNode())
    if (llvm::isa<llvm::AllocaInst>(slot))
      bodySlots.insert(slot);
  findSlotsUsedOnlyIn(blocks, bodySlots);
  if (!iterationsAreIndependent(accesses))
    return;
  llvm::MDNode *group = llvm::MDNode::getDistinct(context, {});
  for (llvm::Instruction *access : accesses)
    if (!isPerLane(objectOf(access)) && !access->hasMetadata(llvm::LLVMContext::MD_access_group))
      access->setMetadata(llvm::LLVMContext::MD_access_group, group);
  hints.push_back(llvm::MDNode::get(
      context, {llvm::MDString::get(context, "llvm.loop.parallel_accesses"), group}));
}

} // namespace davit
