// The one loop emitter, for the host and for devices.
//
// A nest numbers the iterations of its collapsed loops from zero, in 64 bits, so that schedules
// need not know of bounds, steps or types. It runs any range of those numbers as nested loops:
// dividing once to find where the range starts, and then only counting. It can also run every
// n-th number of a range, as a GPU's thread does.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// The iterations from `begin` up to but not including `end`.
struct Range {
  llvm::Value *begin, *end;
};

/// Emits the code for a chunk of iterations, which may be empty.
using ChunkBody = llvm::function_ref<void(Range)>;

/// Every `step`-th iteration of a range, from its `first` on. Both are i32s of at most 2^31.
struct Stride {
  llvm::Value *first, *step;
};
using StrideBody = llvm::function_ref<void(Range, Stride)>;

/// The nest inside a loop wrapper, however many wrappers deep.
LoopNestOp nestOf(Op wrapper);

class LoopNest {
public:
  struct Hooks {
    /// Emits the iteration with that number, by calling `inside`. Null: `inside` alone.
    llvm::function_ref<void(llvm::Value *number, Emit inside)> iteration{};
    /// Emits the op's body, whose arguments are bound. Null: the body as it is.
    Emit body{};
    /// Gets the branch that closes the innermost collapsed loop, and may add hints for that loop.
    llvm::function_ref<void(llvm::BranchInst *, llvm::SmallVectorImpl<llvm::Metadata *> &)>
        annotate{};
  };

  /// Takes the op's clauses and emits the code that counts its iterations.
  LoopNest(FunctionLowering &lowering, LoopNestOp nest);

  Range iterations() const { return {fn.b.getInt64(0), total}; }
  /// The trip count of one of the op's own loops.
  llvm::Value *tripCount(size_t loop) const { return loops[loop].trips; }
  void run(Range range, const Hooks &hooks);
  void run(Range range, Stride stride, const Hooks &hooks);

private:
  /// A loop that takes the values `first + step * i` for `i` below `trips`.
  struct Loop {
    llvm::Value *first, *step, *trips;
  };
  Loop loopAt(size_t depth) const;
  llvm::Value *valueAt(const Loop &loop, llvm::Value *index) const;
  /// The index of each collapsed loop in the iteration with that number.
  llvm::SmallVector<llvm::Value *, 4> indicesOf(llvm::Value *number) const;
  void closeLoop(size_t depth, llvm::BranchInst *latch, const Hooks &hooks);
  void runRows(Range range, const Hooks &hooks);
  void runLoop(size_t depth, llvm::Value *firstIndex, Range counted, const Hooks &hooks);
  void runInside(size_t depth, const Hooks &hooks);

  FunctionLowering &fn;
  LoopNestOp op;
  llvm::SmallVector<Loop, 2> loops;
  /// With tiles there are that many loops more: first those over tiles, then the op's own.
  llvm::SmallVector<llvm::Value *, 2> tileSizes;
  llvm::SmallVector<Loop, 2> tileLoops;
  /// The current value of each loop that is being emitted.
  llvm::SmallVector<llvm::Value *, 4> current;
  size_t collapsed;
  llvm::Value *total;
};

/// The trip count, as an i64, of one loop of the nest.
llvm::Value *countTrips(llvm::IRBuilderBase &b, LoopNestOp op, llvm::Value *first,
                        llvm::Value *bound, llvm::Value *step);
llvm::Value *divideRoundingUp(llvm::IRBuilderBase &b, llvm::Value *count, llvm::Value *size);
/// A size that a clause gives, as an i64 that is at least one.
llvm::Value *positiveSize(FunctionLowering &fn, Value size);

} // namespace davit
