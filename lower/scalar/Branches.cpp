// Lowers terminators. Block arguments become phi nodes.

#include "lower/scalar/Flags.h"

#include <llvm/IR/MDBuilder.h>

namespace davit {
namespace {

/// The block that the terminator about to be emitted should name. A phi cannot tell two edges from
/// one block apart, so with `mayRepeat` an edge that has arguments gets a block of its own.
llvm::BasicBlock *edgeTo(FunctionLowering &fn, const Successor &successor, bool mayRepeat) {
  llvm::BasicBlock *from = fn.b.GetInsertBlock(), *to = fn.blockFor(successor.block), *named = to;
  if (mayRepeat && !successor.arguments.empty()) {
    named = from =
        llvm::BasicBlock::Create(fn.module.context, "edge", fn.function, from->getNextNode());
    llvm::BranchInst::Create(to, from);
  }
  for (auto [phi, argument] : llvm::zip(to->phis(), successor.arguments))
    phi.addIncoming(fn.value(argument), from);
  return named;
}

void describeBranch(FunctionLowering &fn, Op op, llvm::Instruction *branch) {
  llvm::LLVMContext &context = fn.module.context;
  if (const auto clause = fn.take<LoopHintsClause>(op)) {
    llvm::SmallVector<llvm::Metadata *> hints;
    for (const Attribute &hint : clause.loopHints().list()) {
      // Hints that switch something on or off take an i1, the others an i32.
      const unsigned bits = hint.name.str().ends_with(".enable") ? 1 : 32;
      llvm::Constant *number =
          hint.number ? fn.b.getInt(llvm::APInt(64, *hint.number).trunc(bits)) : nullptr;
      hints.push_back(loopHint(context, hint.name.str(), number));
    }
    setLoopHints(branch, hints);
  }
  if (const auto clause = fn.take<WeightsClause>(op))
    branch->setMetadata(llvm::LLVMContext::MD_prof,
                        llvm::MDBuilder(context).createBranchWeights(
                            llvm::to_vector_of<uint32_t>(clause.weights())));
}

} // namespace

llvm::MDNode *loopHint(llvm::LLVMContext &context, const llvm::Twine &name, llvm::Constant *value) {
  llvm::SmallVector<llvm::Metadata *, 2> parts{
      llvm::MDString::get(context, ("llvm.loop." + name).str())};
  if (value)
    parts.push_back(llvm::ConstantAsMetadata::get(value));
  return llvm::MDNode::get(context, parts);
}

void setLoopHints(llvm::Instruction *latch, llvm::ArrayRef<llvm::Metadata *> hints) {
  if (hints.empty())
    return;
  llvm::SmallVector<llvm::Metadata *> parts{nullptr}; // a loop's id starts with itself
  llvm::append_range(parts, hints);
  llvm::MDNode *id = llvm::MDNode::getDistinct(latch->getContext(), parts);
  id->replaceOperandWith(0, id);
  latch->setMetadata(llvm::LLVMContext::MD_loop, id);
}

void lowerOp(FunctionLowering &fn, BrOp op) {
  describeBranch(fn, op, fn.b.CreateBr(edgeTo(fn, op.destination(), false)));
}

void lowerOp(FunctionLowering &fn, CondBrOp op) {
  const Successor yes = op.ifTrue(), no = op.ifFalse();
  llvm::BasicBlock *ifTrue = edgeTo(fn, yes, yes.block == no.block),
                   *ifFalse = edgeTo(fn, no, false);
  describeBranch(fn, op, fn.b.CreateCondBr(fn.value(op.condition()), ifTrue, ifFalse));
}

void lowerOp(FunctionLowering &fn, SwitchOp op) {
  llvm::BasicBlock *otherwise = edgeTo(fn, op.otherwise(), false);
  llvm::SmallVector<llvm::BasicBlock *> destinations;
  for (const Successor &successor : op.destinations())
    destinations.push_back(edgeTo(fn, successor, true));
  llvm::SwitchInst *choice =
      fn.b.CreateSwitch(fn.value(op.value()), otherwise, destinations.size());
  for (auto [label, destination] : llvm::zip(op.cases(), destinations))
    choice->addCase(llvm::cast<llvm::ConstantInt>(fn.value(label)), destination);
  describeBranch(fn, op, choice);
}

void lowerOp(FunctionLowering &fn, ReturnOp op) { emitReturn(fn.b, fn.value(op.value())); }

void lowerOp(FunctionLowering &fn, YieldOp op) { fn.yield(fn.value(op.value())); }

void lowerOp(FunctionLowering &fn, UnreachableOp) { fn.b.CreateUnreachable(); }

} // namespace davit
