// PTX's atomic sum of `float` takes denormal operands and results for zero. With a large addend
// that makes no difference, so only sums with a tiny one go through a loop of compare and swap.

#include "lower/link/gpu/Legalize.h"

#include "lower/link/gpu/Instructions.h"

#include <llvm/IR/MDBuilder.h>

namespace davit::gpu {
namespace {

using llvm::AtomicRMWInst;
using llvm::Value;

/// From here on, a denormal is less than half the distance to the addend's neighbours, and a sum
/// that cancels leaves zero or a normal number.
constexpr double smallestSafeAddend = 0x1p-100;

/// Emits the loop before `next`, and returns the old value. The loop ends as soon as the sum would
/// change nothing, so the many threads that add zero to a reduction never contend.
Value *emitLoop(AtomicRMWInst &update, llvm::Instruction *next) {
  llvm::BasicBlock *before = next->getParent(), *loop = llvm::SplitBlock(before, next);
  llvm::BasicBlock *after = llvm::SplitBlock(loop, next);
  loop->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> ir(loop);
  ir.SetCurrentDebugLocation(update.getDebugLoc());
  llvm::Type *word = ir.getInt32Ty();
  const auto sumWith = [&](Value *bits) {
    return ir.CreateBitCast(
        ir.CreateFAdd(ir.CreateBitCast(bits, update.getType()), update.getValOperand()), word);
  };
  llvm::PHINode *guess = ir.CreatePHI(word, 2);
  llvm::AtomicCmpXchgInst *swap = ir.CreateAtomicCmpXchg(
      update.getPointerOperand(), guess, sumWith(guess), update.getAlign(), update.getOrdering(),
      llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(update.getOrdering()),
      update.getSyncScopeID());
  swap->setVolatile(update.isVolatile());
  Value *seen = ir.CreateExtractValue(swap, 0), *old = ir.CreateBitCast(seen, update.getType());
  guess->addIncoming(ir.getInt32(0), before);
  guess->addIncoming(seen, loop);
  Value *isDone = ir.CreateExtractValue(swap, 1);
  ir.CreateCondBr(ir.CreateOr(isDone, ir.CreateICmpEQ(sumWith(seen), seen)), after, loop);
  return old;
}

void bypassIfTiny(AtomicRMWInst &update) {
  llvm::IRBuilder<> ir(&update);
  Value *isTiny =
      ir.CreateFCmpOLT(ir.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, update.getValOperand()),
                       llvm::ConstantFP::get(update.getType(), smallestSafeAddend));
  llvm::Instruction *ifTiny = nullptr, *otherwise = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      isTiny, update.getIterator(), &ifTiny, &otherwise,
      llvm::MDBuilder(ir.getContext()).createUnlikelyBranchWeights());
  Value *old = emitLoop(update, ifTiny);
  ir.SetInsertPoint(&update);
  llvm::PHINode *result = ir.CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(result);
  result->addIncoming(old, ifTiny->getParent());
  result->addIncoming(&update, otherwise->getParent());
  update.moveBefore(otherwise->getIterator());
}

} // namespace

void keepDenormalsInAtomics(llvm::Module &module) {
  llvm::SmallVector<AtomicRMWInst *> sums;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
          update && update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy())
        sums.push_back(update);
  for (AtomicRMWInst *update : sums)
    bypassIfTiny(*update);
}

} // namespace davit::gpu
