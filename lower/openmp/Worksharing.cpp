// Lowers the worksharing constructs that are not loops: sections, single and scope.

#include "lower/openmp/DataSharing.h"
#include "lower/openmp/Team.h"
#include "lower/runtime/OpenMPBuilder.h"

namespace davit {
namespace {

void emitSection(FunctionLowering &fn, llvm::ArrayRef<Op> sections, llvm::Value *number) {
  llvm::BasicBlock *end = fn.block("section.end");
  llvm::SwitchInst *choice = fn.b.CreateSwitch(number, end, sections.size());
  for (auto [index, section] : llvm::enumerate(sections)) {
    llvm::BasicBlock *start = fn.block("section");
    choice->addCase(fn.b.getInt64(index), start);
    fn.continueIn(start);
    fn.lower(section);
    fn.b.CreateBr(end);
  }
  fn.continueIn(end);
}

void emitCopyprivate(FunctionLowering &fn, SingleOp op, llvm::Value *isSource) {
  const auto clause = fn.take<CopyprivateClause>(op);
  // A list would be one more cache miss for each thread.
  if (clause.copyprivateVars().size() == 1)
    return emitBroadcast(fn, op, isSource, fn.value(clause.copyprivateVars()[0]),
                         [&](FunctionLowering &helper, llvm::Value *to, llvm::Value *from) {
                           assign(helper, fn.module.ir.lookup(clause.copyprivateSyms()[0]), from,
                                  to);
                         });
  llvm::Type *pointer = fn.b.getPtrTy();
  llvm::Value *list = fn.slot(llvm::ArrayType::get(pointer, clause.copyprivateVars().size()));
  for (auto [index, variable] : llvm::enumerate(clause.copyprivateVars()))
    fn.b.CreateStore(fn.value(variable), fn.b.CreateConstGEP1_64(pointer, list, index));
  emitBroadcast(
      fn, op, isSource, list, [&](FunctionLowering &helper, llvm::Value *to, llvm::Value *from) {
        for (auto [index, copier] : llvm::enumerate(clause.copyprivateSyms())) {
          llvm::IRBuilder<> &b = helper.b;
          llvm::Value *source = b.CreateLoad(pointer, b.CreateConstGEP1_64(pointer, from, index));
          assign(helper, fn.module.ir.lookup(copier), source,
                 b.CreateLoad(pointer, b.CreateConstGEP1_64(pointer, to, index)));
        }
      });
}

} // namespace

// Sections are the iterations of a loop with a static schedule.
void lowerOp(FunctionLowering &fn, SectionsOp op) {
  DataSharing sharing(fn, op, Level::Team);
  sharing.enter();
  if (sharing.needsEntryBarrier())
    emitBarrier(fn, op);
  llvm::SmallVector<Op> sections;
  for (const Op nested : op.body().entry().ops()) {
    if (nested.is<SectionOp>())
      sections.push_back(nested);
    else if (!nested.is<YieldOp>())
      fn.lower(nested);
  }

  const auto runSection = [&](llvm::Value *number) {
    sharing.beginIteration(number);
    emitSection(fn, sections, number);
    if (sharing.hasLastValues())
      fn.emitIf(fn.b.CreateICmpEQ(number, fn.b.getInt64(sections.size() - 1)),
                [&] { sharing.copyOut(); });
  };
  const bool cancelled = emitCancellable(fn, op, [&] {
    Worker thread = platformOf(fn).worker(fn, Level::Team);
    llvm::Value *count = fn.b.getInt64(sections.size());
    if (llvm::Value *alone = sharing.needsOneThread()) {
      thread.number = fn.b.CreateSelect(alone, fn.b.CreateMul(thread.number, count), thread.number);
      thread.count = fn.b.CreateSelect(alone, fn.b.getInt64(1), thread.count);
    }
    fn.emitFor(thread.number, count, thread.count, runSection);
  });
  sharing.leave();
  emitClosingBarrier(fn, op, Purpose::SectionsBarrier, cancelled);
}

void lowerOp(FunctionLowering &fn, SectionOp op) { fn.lowerRegion(op.body()); }

void lowerOp(FunctionLowering &fn, SingleOp op) {
  llvm::Value *ranIt = CopyprivateClause(op) ? fn.slot(fn.b.getInt1Ty(), "ran") : nullptr;
  if (ranIt)
    fn.b.CreateStore(fn.b.getFalse(), ranIt);
  emitSingleRegion(fn, op, [&] {
    DataSharing sharing(fn, op, Level::Thread);
    sharing.enter();
    fn.lowerRegion(op.body());
    sharing.leave();
    if (ranIt)
      fn.b.CreateStore(fn.b.getTrue(), ranIt);
  });
  if (ranIt) // which is a barrier too
    emitCopyprivate(fn, op, fn.b.CreateLoad(fn.b.getInt1Ty(), ranIt));
  else
    emitClosingBarrier(fn, op, Purpose::SingleBarrier);
}

void lowerOp(FunctionLowering &fn, ScopeOp op) {
  DataSharing sharing(fn, op, Level::Team);
  sharing.enter();
  if (sharing.needsEntryBarrier())
    emitBarrier(fn, op);
  fn.lowerRegion(op.body());
  sharing.leave();
  emitClosingBarrier(fn, op, Purpose::ImplicitBarrier);
}

} // namespace davit
