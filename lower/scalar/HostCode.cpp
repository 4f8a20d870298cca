// A callback's code may land in an outlined function or a device's module. These are the rules of
// docs/embedding.md that make that safe.

#include "lower/scalar/HostCode.h"

#include "lower/core/InstructionEffects.h"

#include "lower/device/Uses.h"
#include "lower/scalar/Unwinding.h"
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

namespace davit {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

struct Checker {
  FunctionLowering &fn;
  HostOp op;
  llvm::ArrayRef<llvm::Value *> operands;
  bool isEnclosed = isInConstruct(fn.module);
  llvm::SmallSetVector<BasicBlock *, 8> blocks{}; ///< Those found so far.

  void run(BasicBlock *first, Instruction *before) {
    blocks.insert(first);
    for (size_t i = 0; i < blocks.size(); ++i) {
      BasicBlock *block = blocks[i];
      const auto begin = i == 0 && before ? std::next(before->getIterator()) : block->begin();
      for (Instruction &instruction : llvm::make_range(begin, block->end())) {
        checkOperands(instruction);
        checkEffects(instruction);
        if (fn.module.isDevice())
          recordUses(fn.module, instruction, op.location());
        if (isEnclosed)
          keepExceptionsIn(instruction);
      }
      if (block != fn.b.GetInsertBlock())
        checkEnd(*block);
    }
  }

  bool isForeign(const llvm::Value *value) const {
    if (const auto *instruction = llvm::dyn_cast_or_null<Instruction>(value))
      return !instruction->getParent() || instruction->getParent()->getParent() != fn.function;
    const auto *parameter = llvm::dyn_cast_or_null<llvm::Argument>(value);
    return parameter && parameter->getParent() != fn.function;
  }

  /// A device may name the host's symbols, and gets copies of them.
  bool isOfAnotherModule(const llvm::Value *value) const {
    if (!llvm::isa<llvm::Constant>(value))
      return false;
    const auto *symbol = llvm::dyn_cast<llvm::GlobalValue>(value->stripInBoundsConstantOffsets());
    return symbol && symbol->getParent() != &fn.module.output && !fn.module.isDevice();
  }

  void checkOperands(Instruction &instruction) {
    for (llvm::Use &operand : instruction.operands()) {
      const char *advice =
          isForeign(operand) ? "function; it must take that as an operand, or use 'createSlot'"
          : isOfAnotherModule(operand) ? "module; what it adds to a device's module stays there"
                                       : nullptr;
      if (!advice)
        continue;
      const std::string name =
          operand->hasName() ? ("'" + operand->getName() + "'").str() : "a value";
      fn.error(op, "the callback uses " + name + " of another " + advice);
      operand = llvm::PoisonValue::get(operand->getType());
    }
    // A debug record may name a value of another function; it just loses its location.
    for (llvm::DbgVariableRecord &record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      if (llvm::any_of(record.location_ops(), [&](llvm::Value *at) { return isForeign(at); }))
        record.setKillLocation();
  }

  /// Reports a certain side effect in an op whose `effects` clause rules them out. An op with
  /// regions is not checked, since the code of its regions lies among the callback's.
  void checkEffects(const Instruction &instruction) {
    if (op.effects() == Effects::Any || op.regionCount() != 0)
      return;
    const llvm::Value *address = addressWritten(instruction);
    const llvm::Value *object = address ? llvm::getUnderlyingObject(address) : nullptr;
    const auto leadsThere = [&](llvm::Value *operand) {
      return llvm::getUnderlyingObject(operand) == object;
    };
    if (instruction.isAtomic() || instruction.isVolatile() ||
        llvm::isa_and_nonnull<llvm::GlobalValue>(object) || llvm::any_of(operands, leadsThere))
      fn.error(op, "the callback's '" + llvm::StringRef(instruction.getOpcodeName()) +
                       "' is a side effect, which the op's 'effects' rule out");
  }

  void keepExceptionsIn(Instruction &instruction) const {
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      forbidUnwinding(fn.module, *call);
    else if (auto *pad = llvm::dyn_cast<llvm::LandingPadInst>(&instruction))
      pad->setCleanup(true); // or an exception that it does not catch would pass it by
  }

  void checkEnd(BasicBlock &block) {
    if (isEnclosed && llvm::isa_and_nonnull<llvm::ResumeInst>(block.getTerminator())) {
      const llvm::IRBuilderBase::InsertPointGuard comeBack(fn.b);
      block.getTerminator()->eraseFromParent();
      fn.b.SetInsertPoint(&block);
      return emitTermination(fn);
    }
    Instruction *end = block.getTerminator();
    if (end && !llvm::isa<llvm::ReturnInst>(end) &&
        llvm::all_of(llvm::successors(end), [&](BasicBlock *next) { return mayGoTo(next); })) {
      for (BasicBlock *next : llvm::successors(end))
        if (next->getParent())
          blocks.insert(next);
      return;
    }
    fn.error(op, end ? "the callback's code returns, or branches out of the op"
                     : "the callback leaves a block without a terminator");
    if (end) {
      end->replaceAllUsesWith(llvm::PoisonValue::get(end->getType()));
      end->eraseFromParent();
    }
    llvm::IRBuilder<>(&block).CreateUnreachable();
  }

  /// A `cancel` in the op's regions may branch to a block that is not yet part of the function.
  bool mayGoTo(const BasicBlock *next) const {
    return next->getParent() ? next->getParent() == fn.function : op.regionCount() != 0;
  }
};

} // namespace

void checkHostCode(FunctionLowering &fn, HostOp op, llvm::ArrayRef<llvm::Value *> operands,
                   BasicBlock *block, Instruction *before) {
  Checker{fn, op, operands}.run(block, before);
}

} // namespace davit
