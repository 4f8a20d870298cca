// The state of emitting one LLVM function: a function of the IR, or the body of an outlined
// construct. Every op's handler works through it.
//
// Between ops the builder stands at the end of a block that has no terminator. The IR is never
// changed: to give a region's argument another meaning, bind it to another LLVM value.

#pragma once

#include "lower/core/ModuleLowering.h"
#include "lower/core/Values.h"

namespace davit {

using Emit = llvm::function_ref<void()>;

class FunctionLowering : public HasParts<FunctionLowering> {
public:
  /// Starts the body of `target`, a function that stands for the op `source`.
  FunctionLowering(ModuleLowering &parent, llvm::Function *target, Op source);
  /// Starts a new internal function, named after the one that `outer` emits.
  FunctionLowering(FunctionLowering &outer, const llvm::Twine &suffix, llvm::FunctionType *type,
                   Op source);
  FunctionLowering(const FunctionLowering &) = delete;

  ModuleLowering &module;
  llvm::Function *const function;
  llvm::IRBuilder<> b;

  // Values.

  /// Null for an absent operand.
  llvm::Value *value(Value operand);
  /// Null unless the value has been bound in this function.
  llvm::Value *lookup(Value operand) const { return mapped.lookup(operand); }
  llvm::SmallVector<llvm::Value *> values(List<Value> operands);
  /// A signed integer operand at another width; null if it is absent.
  llvm::Value *integer(Value operand, llvm::Type *width);
  llvm::SmallVector<llvm::Value *> parameters() const;
  void bind(Value from, llvm::Value *to) { mapped[from] = to; }
  llvm::Type *type(Type of) { return module.types.get(of); }
  uint64_t sizeOf(Type of) { return module.sizeOf(type(of)); }

  // Ops and regions.

  void lower(Op op);
  /// Emits the region and returns what it yields; where it yields nothing, `fallback`. Arguments
  /// that are not given must have been bound.
  llvm::Value *lowerRegion(Region region, llvm::ArrayRef<llvm::Value *> arguments = {},
                           llvm::Value *fallback = nullptr);
  /// Ends the current block with a `yield` from the innermost region.
  void yield(llvm::Value *result);
  llvm::BasicBlock *blockFor(Block block) const { return blocks.lookup(block); }

  /// Reads a clause and marks it as handled. A clause that is never taken is an error.
  template <typename Clause> Clause take(Op op) {
    const Clause clause(op);
    if (clause)
      markTaken(op, Clause::clauseCode);
    return clause;
  }
  /// Takes clauses that are read through the op itself, or that have no effect here.
  template <typename... Clauses> void takeAll(Op op) { (take<Clauses>(op), ...); }
  /// Runs `handler` as the op's handler, and reports the clauses that it has not taken.
  void handle(Op op, Emit handler);
  void error(Op op, const llvm::Twine &message) {
    module.diagnostics.error(op.location(), message);
  }
  /// Binds the result of an op that could not be lowered.
  void poison(Op op);

  // Emitting code.

  /// A stack slot that is reserved once, on entry.
  llvm::AllocaInst *slot(llvm::Type *of, const llvm::Twine &name = "",
                         llvm::Value *count = nullptr);
  /// Such a slot, in which `initial` is stored at the insertion point.
  llvm::AllocaInst *slotWith(llvm::Value *initial, const llvm::Twine &name = "");
  llvm::Value *load(llvm::AllocaInst *from) { return b.CreateLoad(from->getAllocatedType(), from); }
  RecordRef recordSlot(llvm::Type *of, const llvm::Twine &name = "") {
    return {b, of, slot(of, name)};
  }
  /// The block that holds the slots. It has a terminator, and runs before all other code.
  llvm::BasicBlock *entry() const { return entryBlock; }
  void setEntry(llvm::BasicBlock *block) { entryBlock = block; }
  /// A block that is not yet part of the function; `continueIn` adds it.
  llvm::BasicBlock *block(const llvm::Twine &name);
  /// Goes on in `next`, falling through to it unless the current block has been ended.
  void continueIn(llvm::BasicBlock *next);
  void emitIf(llvm::Value *condition, Emit then, Emit otherwise = {});
  /// The result of `compute` if the condition holds, and else `otherwise`.
  llvm::Value *valueIf(llvm::Value *condition, llvm::function_ref<llvm::Value *()> compute,
                       llvm::Value *otherwise);
  void emitWhile(llvm::function_ref<llvm::Value *()> condition, Emit body);
  /// Counts from `begin` while below `end`, unsigned. Returns the branch that closes the loop.
  llvm::BranchInst *emitFor(llvm::Value *begin, llvm::Value *end, llvm::Value *step,
                            llvm::function_ref<void(llvm::Value *)> body);
  /// Counts from zero while below `count`.
  void emitFor(llvm::Value *count, llvm::function_ref<void(llvm::Value *)> body);
  /// Ends a function that returns nothing, or `result`.
  void finish(llvm::Value *result = nullptr);

private:
  struct RegionExit;
  void markTaken(Op op, ClauseCode clause);
  void lowerBlocks(Region region);
  void locate(Location location);

  llvm::BasicBlock *entryBlock;
  llvm::DenseMap<Value, llvm::Value *> mapped;
  llvm::DenseMap<Block, llvm::BasicBlock *> blocks;
  RegionExit *regionExit = nullptr;
};

/// Moves the static allocas among these instructions to the start of `entry`.
void hoistSlots(llvm::iterator_range<llvm::BasicBlock::iterator> code, llvm::BasicBlock &entry);

/// Moves the code of `function` to the insertion point of `b` and its slots to the block `entry`,
/// and erases it.
void spliceFunction(llvm::Function *function, llvm::ArrayRef<llvm::Value *> arguments,
                    llvm::IRBuilderBase &b, llvm::BasicBlock *entry);

/// Passes on the attributes that say how to compile `outer`, but not those that say what it does,
/// and its personality and GC strategy.
void inheritAttributes(llvm::Function &inner, const llvm::Function &outer);

// Every op has a handler. One that is missing breaks the build when it is linked.
#define DAVIT_OP(Name) void lowerOp(FunctionLowering &fn, Name##Op op);
#define DAVIT_TOP_LEVEL_OP(Name)
#include "ir/generated/OpList.inc"

} // namespace davit
