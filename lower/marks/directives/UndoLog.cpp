#include "lower/marks/directives/UndoLog.h"

#include <llvm/IR/BasicBlock.h>

using namespace llvm;

namespace davit::marks {

UndoLog::~UndoLog() {
  for (const std::function<void()> &step : reverse(steps))
    step();
}

void UndoLog::keep() {
  steps.clear();
  for (Instruction *instruction : std::exchange(removed, {}))
    instruction->deleteValue();
}

void UndoLog::set(Use &use, Value *value) {
  // The order of a block's uses is that of its predecessors, which passes and the printer show.
  if (auto *block = dyn_cast<BasicBlock>(use.get())) {
    DenseMap<const Use *, size_t> order;
    for (const Use &edge : block->uses())
      order.try_emplace(&edge, order.size());
    steps.push_back([block, order = std::move(order)] {
      block->sortUseList(
          [&](const Use &a, const Use &b) { return order.lookup(&a) < order.lookup(&b); });
    });
  }
  steps.push_back([&use, old = use.get()] { use.set(old); });
  use.set(value);
}

void UndoLog::remove(Instruction &instruction) {
  assert(instruction.use_empty());
  for (Use &operand : instruction.operands())
    set(operand, nullptr);
  BasicBlock *block = instruction.getParent();
  steps.push_back([&instruction, block, next = std::next(instruction.getIterator()),
                   records = instruction.getDbgReinsertionPosition()]() mutable {
    next.setHeadBit(true); // before the debug records of `next`, which stay where they are
    instruction.insertBefore(*block, next);
    block->reinsertInstInDbgRecords(&instruction, records);
  });
  instruction.removeFromParent();
  removed.push_back(&instruction);
}

} // namespace davit::marks
