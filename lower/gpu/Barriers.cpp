#include "lower/gpu/Barriers.h"

#include "lower/gpu/CallEffects.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

namespace davit::gpu {
namespace {

using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Instruction;

// A barrier stays if the search has not ended after this many blocks, which keeps the time linear.
constexpr size_t mostBlocksSearched = 64;

bool calls(const Instruction &instruction, llvm::ArrayRef<llvm::StringRef> names) {
  const auto *call = llvm::dyn_cast<CallInst>(&instruction);
  return call && llvm::is_contained(names, call->getCalledOperand()->getName());
}

bool isTeamBarrier(const Instruction &instruction) {
  return calls(instruction, {"__davit_team_barrier"});
}

bool touchesCommonMemory(const Instruction &instruction) {
  if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(load->getPointerOperand()));
  return !calls(instruction, {"__davit_thread", "__davit_region_size", "__davit_enter_guard"}) &&
         mayHave(effectsOf(instruction), atomicEffects);
}

/// Whether a path from the barrier, in one direction, comes to an access before another barrier.
bool reachesAccess(Instruction &barrier, bool isForward) {
  const auto step = [&](Instruction *at) {
    return isForward ? at->getNextNode() : at->getPrevNode();
  };
  llvm::SmallPtrSet<BasicBlock *, 8> seen;
  llvm::SmallVector<std::pair<BasicBlock *, Instruction *>> pending{
      {barrier.getParent(), step(&barrier)}};
  const auto visit = [&](BasicBlock *block) {
    if (seen.insert(block).second)
      pending.emplace_back(block, isForward ? &block->front() : &block->back());
  };
  while (!pending.empty() && seen.size() <= mostBlocksSearched) {
    auto [block, at] = pending.pop_back_val();
    for (; at && (at == &barrier || !isTeamBarrier(*at)); at = step(at))
      if (at != &barrier && touchesCommonMemory(*at))
        return true;
    if (!at && isForward)
      llvm::for_each(llvm::successors(block), visit);
    else if (!at)
      llvm::for_each(llvm::predecessors(block), visit);
  }
  return !pending.empty();
}

} // namespace

void removeIdleBarriers(llvm::Function &kernel) {
  for (CallInst *call : findAll<CallInst>(kernel))
    if (isTeamBarrier(*call) && (!reachesAccess(*call, false) || !reachesAccess(*call, true)))
      call->eraseFromParent();
}

} // namespace davit::gpu
