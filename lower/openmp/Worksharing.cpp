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
  const List<Value> variables = clause.copyprivateVars();
  auto *listType = llvm::ArrayType::get(fn.b.getPtrTy(), variables.size());
  // A single variable goes without a list, which would cost each thread one more cache miss.
  const bool isSingle = variables.size() == 1;
  const auto copy = [&](FunctionLowering &in, llvm::Argument *records) {
    for (size_t i = 0; i < variables.size(); ++i) {
      const auto variableIn = [&](llvm::Value *record) {
        return isSingle ? record : RecordRef{in.b, listType, record}.load(i);
      };
      llvm::Value *from = variableIn(&records[1]), *to = variableIn(&records[0]);
      assign(in, fn.module.ir.lookup(clause.copyprivateSyms()[i]), from, to);
    }
  };
  llvm::Value *record =
      isSingle ? fn.value(variables[0]) : fn.recordSlot(listType).fill(fn.values(variables));
  emitBroadcast(fn, op, isSource, record, copy);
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
  llvm::AllocaInst *ranIt = CopyprivateClause(op) ? fn.slotWith(fn.b.getFalse(), "ran") : nullptr;
  emitSingleRegion(fn, op, [&] {
    DataSharing sharing(fn, op, Level::Thread);
    sharing.enter();
    fn.lowerRegion(op.body());
    sharing.leave();
    if (ranIt)
      fn.b.CreateStore(fn.b.getTrue(), ranIt);
  });
  if (ranIt) // the broadcast is a barrier too
    emitCopyprivate(fn, op, fn.load(ranIt));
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
