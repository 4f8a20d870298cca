// The state of emitting one LLVM function: a function of the IR, or the body of an outlined
// construct. Every op's handler works through it.
//
// Between ops the builder stands at the end of a block that has no terminator. The IR is never
// changed: to give a region's argument another meaning, bind it to another LLVM value.

#pragma once

#include "lower/ModuleLowering.h"

#include <llvm/IR/IRBuilder.h>

namespace davit {

class Scan;
class Team;

using Emit = llvm::function_ref<void()>;

/// A construct that is being emitted, as the ops inside it need to know it.
struct Enclosing {
  Op op;
  /// Where cancellation goes, once it has run the cleanups after the first `cleanups`.
  llvm::BasicBlock *cancelled = nullptr;
  size_t cleanups = 0;
};

class FunctionLowering {
public:
  /// Starts the body of `target`, a function that stands for the op `source`.
  FunctionLowering(ModuleLowering &parent, llvm::Function *target, Op source);
  /// Starts a new internal function, named after the one that `outer` emits.
  FunctionLowering(FunctionLowering &outer, const llvm::Twine &suffix, llvm::FunctionType *type,
                   Op source);
  FunctionLowering(const FunctionLowering &) = delete;
  FunctionLowering &operator=(const FunctionLowering &) = delete;

  ModuleLowering &module;
  llvm::Function *const function;
  llvm::IRBuilder<> b;

  // Values.

  /// Null for an absent operand.
  llvm::Value *value(Value operand);
  llvm::SmallVector<llvm::Value *> values(List<Value> operands);
  /// A signed integer operand at another width; null if it is absent.
  llvm::Value *integer(Value operand, llvm::Type *width);
  void bind(Value from, llvm::Value *to) { mapped[from] = to; }
  llvm::Type *type(Type of) { return module.type(of); }

  // Ops and regions.

  void lower(Op op);
  /// Emits the region and returns what it yields; where it yields nothing, `fallback`. Arguments
  /// that are not given must have been bound.
  llvm::Value *lowerRegion(Region region, llvm::ArrayRef<llvm::Value *> arguments = {},
                           llvm::Value *fallback = nullptr);
  /// The same for a region of a top-level recipe.
  llvm::Value *inlineRecipe(Region region, llvm::ArrayRef<llvm::Value *> arguments,
                            llvm::Value *fallback = nullptr);
  /// Ends the current block with a `yield` from the innermost region.
  void yield(llvm::Value *result);
  llvm::BasicBlock *blockFor(Block block) const { return blocks.lookup(block); }

  /// Reads a clause and marks it as handled. A clause that its op's handler never takes is an
  /// error.
  template <typename Clause> Clause take(Op op) {
    const Clause clause(op);
    if (clause)
      markTaken(op, Clause::clauseCode);
    return clause;
  }
  /// Runs `handler` as the handler of an op that is not lowered through `lower`.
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
  /// The block that holds those slots. It has a terminator, and runs before all other code.
  llvm::BasicBlock *entry() const { return entryBlock; }
  void setEntry(llvm::BasicBlock *block) { entryBlock = block; }
  /// A block that is not yet part of the function; `continueIn` adds it.
  llvm::BasicBlock *block(const llvm::Twine &name);
  /// Goes on in `next`, falling through to it unless the current block has been ended.
  void continueIn(llvm::BasicBlock *next);
  void emitIf(llvm::Value *condition, Emit then, Emit otherwise = {});
  void emitWhile(llvm::function_ref<llvm::Value *()> condition, Emit body);
  /// Counts from `begin` while below `end`, unsigned. Returns the branch that closes the loop.
  llvm::BranchInst *emitFor(llvm::Value *begin, llvm::Value *end, llvm::Value *step,
                            llvm::function_ref<void(llvm::Value *)> body);
  /// Ends a function that returns nothing, or `result`.
  void finish(llvm::Value *result = nullptr);
  /// Moves the code of `carrier` to the insertion point, and erases the function.
  void splice(llvm::Function *carrier, llvm::ArrayRef<llvm::Value *> arguments);

  // What OpenMP constructs tell the constructs inside them, within one function.

  /// Innermost last.
  llvm::SmallVector<Enclosing> enclosing;
  /// What leaving early must undo, innermost last.
  llvm::SmallVector<std::function<void()>> cleanups;
  Team *team = nullptr; ///< Set if this is the body of a host `parallel`.
  Scan *scan = nullptr;
  llvm::Value *threadId = nullptr; ///< See `globalThreadId`.
  /// Pointers to objects of which no two overlap, besides slots and `noalias` parameters.
  llvm::SmallPtrSet<llvm::Value *, 8> distinctObjects;
  /// The addresses of private copies.
  llvm::SmallPtrSet<llvm::Value *, 8> privateCopies;
  /// In a target region, the slots of scalars that came by copy. On a GPU each team has its own,
  /// and front ends rely on that.
  llvm::SmallVector<Value> copiedForEachTeam;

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

/// Moves the code of `carrier` to the insertion point of `b`, and its slots to the block `entry`.
void spliceFunction(llvm::Function *carrier, llvm::ArrayRef<llvm::Value *> arguments,
                    llvm::IRBuilderBase &b, llvm::BasicBlock *entry);

/// Passes on the attributes that say how to compile `outer`, but not those that say what it does.
void inheritAttributes(llvm::Function &inner, const llvm::Function &outer);

// Every op has a handler. One that is missing breaks the build when it is linked.
#define DAVIT_OP(Name) void lowerOp(FunctionLowering &fn, Name##Op op);
#define DAVIT_TOP_LEVEL_OP(Name)
#include "ir/generated/OpList.inc"

} // namespace davit
