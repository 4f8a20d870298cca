#include "lower/marks/directives/Extent.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace davit::marks {

SmallVector<Instruction *, 0> instructionsBetween(Instruction &entry, Instruction &exit,
                                                  const DominatorTree &tree) {
  SmallVector<Instruction *, 0> found;
  BasicBlock *first = entry.getParent();
  for (auto block = df_begin(first), end = df_end(first); block != end;) {
    Instruction *at = *block == first                 ? entry.getNextNode()
                      : tree.dominates(first, *block) ? &block->front()
                                                      : &exit;
    for (; at && at != &exit; at = at->getNextNode())
      found.push_back(at);
    if (at)
      block.skipChildren();
    else
      ++block;
  }
  return found;
}

/// Whether `from` leads to `header` without passing through `stop`.
static bool returnsTo(BasicBlock *header, BasicBlock *from, BasicBlock *stop) {
  df_iterator_default_set<BasicBlock *> seen;
  seen.insert(stop);
  return is_contained(depth_first_ext(from, seen), header);
}

Expected<LoopShape> findLoop(Instruction &entry, Instruction &exit) {
  auto refuse = [] {
    return createStringError("the directive's block must lead straight to a loop header, which "
                             "branches to the body or out of the loop");
  };
  BasicBlock *before = entry.getParent(), *header = before->getSingleSuccessor();
  while (header && before != exit.getParent() && header->getSinglePredecessor()) {
    before = header;
    header = before->getSingleSuccessor();
  }
  if (!header || before == exit.getParent() || header == exit.getParent())
    return refuse();
  auto *enter = dyn_cast<BranchInst>(before->getTerminator());
  auto *test = dyn_cast<BranchInst>(header->getTerminator());
  if (!enter || !test || !test->isConditional())
    return refuse();

  LoopShape loop{enter, test, test->getSuccessor(0), test->getSuccessor(1), {}};
  if (returnsTo(header, loop.after, exit.getParent()))
    std::swap(loop.body, loop.after);
  if (loop.body == header || returnsTo(header, loop.after, exit.getParent()) ||
      !returnsTo(header, loop.body, exit.getParent()))
    return refuse();
  if (isa<PHINode>(header->front()) || isa<PHINode>(loop.after->front()))
    return createStringError("a directive's loop cannot carry values in a 'phi'; keep them in "
                             "memory");
  for (Use &edge : header->uses())
    if (edge.getUser() != enter && isa<Instruction>(edge.getUser()))
      loop.backEdges.push_back(&edge);
  return loop;
}

} // namespace davit::marks
