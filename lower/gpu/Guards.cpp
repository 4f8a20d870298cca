#include "lower/gpu/Guards.h"

namespace davit::gpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

/// A run of instructions that share one guard. The first and the last have side effects.
struct Run {
  Instruction *first, *last;
};

/// A call that may fork gets no guard, since all threads must reach the parallel region.
bool needsGuard(EffectSet effects) {
  return mayHave(effects, Effect::Writes) && !effects.hasAny(Effect::Forks);
}

/// Whether the instructions between two side effects serve only the second, so that the other
/// threads can skip them.
bool canBridge(Instruction *from, Instruction *to) {
  for (Instruction *between = from->getNextNode(); between != to;
       between = between->getNextNode()) {
    if (between->mayHaveSideEffects() || llvm::isa<llvm::AllocaInst, llvm::CallBase>(between))
      return false;
    for (llvm::User *user : between->users()) {
      auto *use = llvm::cast<Instruction>(user);
      if (use->getParent() != to->getParent() || llvm::isa<llvm::PHINode>(use) ||
          to->comesBefore(use))
        return false;
    }
  }
  return true;
}

llvm::SmallVector<Run> findRuns(llvm::Function &function, const CallEffects &effects) {
  llvm::SmallVector<Run> runs;
  for (Instruction &instruction : llvm::instructions(function)) {
    if (!needsGuard(effects.of(instruction)))
      continue;
    if (!runs.empty() && runs.back().last->getParent() == instruction.getParent() &&
        canBridge(runs.back().last, &instruction))
      runs.back().last = &instruction;
    else
      runs.push_back({&instruction, &instruction});
  }
  return runs;
}

/// Passes `result` from thread 0 to all threads, through a team-shared variable. The variable is
/// next written after the first barrier of a later guard, when every thread has read this value.
void broadcast(Instruction &result, BasicBlock *guarded, Instruction *after) {
  if (!result.isUsedOutsideOfBlock(guarded))
    return;
  llvm::Type *type = result.getType();
  llvm::Value *variable = createTeamVariable(
      *guarded->getModule(), type, result.getDataLayout().getPrefTypeAlign(type), "broadcast");
  llvm::IRBuilder<> ir(after);
  result.replaceUsesOutsideBlock(ir.CreateLoad(type, variable), guarded);
  ir.SetInsertPoint(guarded->getTerminator());
  ir.CreateStore(&result, variable);
}

void guard(Run run) {
  BasicBlock *before = run.first->getParent();
  Instruction *next = run.last->getNextNode();
  BasicBlock *after = before->splitBasicBlock(next, "guard.end");
  BasicBlock *guarded = before->splitBasicBlock(run.first, "guard");

  llvm::IRBuilder<> ir(before->getTerminator());
  callRuntime(ir, "__davit_team_barrier");
  ir.CreateCondBr(callRuntime(ir, "__davit_enter_guard"), guarded, after);
  before->getTerminator()->eraseFromParent();
  ir.SetInsertPoint(next);
  callRuntime(ir, "__davit_team_barrier");
  for (Instruction &instruction : *guarded)
    broadcast(instruction, guarded, next);
}

/// Thread 0 now writes memory that the others read, so attributes that rule that out must go.
void forgetSingleThreadPromises(llvm::Function &function) {
  function.removeFnAttr(llvm::Attribute::Memory);
  function.removeFnAttr(llvm::Attribute::NoSync);
  for (llvm::Argument &parameter : function.args())
    parameter.removeAttr(llvm::Attribute::NoAlias);
  for (llvm::CallBase *call : findAll<llvm::CallBase>(function))
    for (unsigned i = 0; i < call->arg_size(); ++i)
      call->removeParamAttr(i, llvm::Attribute::NoAlias);
}

} // namespace

void guardSideEffects(llvm::Function &function, const CallEffects &effects) {
  forgetSingleThreadPromises(function);
  llvm::SmallVector<Run> runs = findRuns(function, effects);
  // From the end, so that no split moves an instruction twice.
  for (Run run : llvm::reverse(runs))
    guard(run);
}

} // namespace davit::gpu
