// Combining reductions on a GPU, where no thread can read another's stack.
//
// Small values are first combined within each warp, through shuffles. What is left goes into the
// original atomically if it can, and otherwise one thread after another.

#include "lower/gpu/GpuPlatform.h"

#include "lower/device/Device.h"
#include "lower/gpu/AtomicUpdates.h"
#include "lower/gpu/Spread.h"
#include "lower/openmp/Atomics.h"
#include "lower/openmp/Recipes.h"
#include "lower/openmp/Team.h"
#include "lower/runtime/Helpers.h"

namespace davit {
namespace {

using gpu::warpSize;

// Larger values are not shuffled: each 32-bit word costs five shuffles and two registers.
constexpr uint64_t mostShuffledBytes = 64;

/// A value with a `cleanup` region owns a resource, so it must not be copied bit by bit.
bool canShuffle(FunctionLowering &fn, DeclareReductionOp recipe) {
  return !recipe.byRef() && recipe.cleanup().empty() &&
         fn.sizeOf(recipe.type()) <= mostShuffledBytes;
}

bool canCombineAtomically(FunctionLowering &fn, DeclareReductionOp recipe) {
  return !recipe.atomic().empty() || (!recipe.byRef() && isLockFree(fn, fn.type(recipe.type())));
}

/// Returns a slot that, in the first lane, holds the combination of the warp's copies.
llvm::Value *combineInWarp(FunctionLowering &fn, const Reduction &reduction, Worker thread,
                           llvm::Value *lane) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = fn.type(reduction.recipe.type()), *i32 = b.getInt32Ty();
  const uint64_t words = llvm::divideCeil(fn.module.sizeOf(type), 4);
  llvm::Type *padded = llvm::StructType::get(type, i32); // room and alignment for whole words
  llvm::Value *mine = fn.slot(padded, "mine"), *theirs = fn.slot(padded, "theirs");
  b.CreateStore(llvm::Constant::getNullValue(padded), mine);
  b.CreateStore(b.CreateLoad(type, reduction.own), mine);

  llvm::Value *lanes =
      smaller(b, b.CreateTrunc(b.CreateSub(thread.count, b.CreateSub(thread.number, lane)), i32),
              b.getInt32(warpSize));
  const auto exchange = [&](llvm::Value *round) {
    llvm::Value *distance = b.CreateShl(b.getInt32(1), b.CreateTrunc(round, i32));
    for (uint64_t i = 0; i < words; ++i) {
      llvm::Value *word = b.CreateFreeze(b.CreateLoad(i32, b.CreateConstGEP1_64(i32, mine, i)));
      b.CreateStore(callRuntime(fn, "__davit_shuffle_down", {word, distance, lanes}),
                    b.CreateConstGEP1_64(i32, theirs, i));
    }
    return b.CreateICmpULT(b.CreateAdd(b.CreateTrunc(lane, i32), distance), lanes);
  };
  const auto combine = [&] { combineInto(fn, reduction.recipe, mine, theirs); };
  fn.emitFor(b.getInt64(llvm::Log2_32(warpSize)),
             [&](llvm::Value *round) { fn.emitIf(exchange(round), combine); });
  return mine;
}

/// A function that any number of threads may call at once; null if the recipe gives none.
llvm::Function *elementwiseCombiner(FunctionLowering &fn, Op construct, DeclareReductionOp recipe) {
  if (!recipe.byRef() || !recipe.atomic().empty())
    return nullptr;
  llvm::Function *combiner = emitProcedure(fn, construct, "combine_elements", 2,
                                           [&](FunctionLowering &in, llvm::Argument *given) {
                                             combineInto(in, recipe, &given[0], &given[1]);
                                           });
  return gpu::makeUpdatesAtomic(*combiner) ? combiner : nullptr;
}

} // namespace

void GpuPlatform::combine(FunctionLowering &fn, Op construct, llvm::ArrayRef<Reduction> reductions,
                          Level level) {
  for (const Reduction &reduction : reductions) {
    if (llvm::Function *combiner = elementwiseCombiner(fn, construct, reduction.recipe))
      fn.b.CreateCall(combiner, {reduction.original, reduction.own});
    else if (level == Level::Team || isSpreadBody(fn))
      combineInTeam(fn, construct, reduction);
    else
      combineFromOneThread(fn, construct, reduction);
  }
}

// The code goes into its own function, so that at team level it gets one guard, not one per store.
void GpuPlatform::combineFromOneThread(FunctionLowering &fn, Op construct,
                                       const Reduction &reduction) {
  // The base class combines atomically where it can, and otherwise under a lock.
  const auto body = [&](FunctionLowering &in, llvm::Argument *given) {
    Platform::combine(in, construct, Reduction{reduction.recipe, &given[0], &given[1]},
                      Level::League);
  };
  fn.b.CreateCall(emitProcedure(fn, construct, "combine", 2, body),
                  {reduction.original, reduction.own});
}

void GpuPlatform::combineInTeam(FunctionLowering &fn, Op construct, const Reduction &reduction) {
  llvm::IRBuilder<> &b = fn.b;
  const Worker thread = worker(fn, Level::Team);
  const uint64_t stride = canShuffle(fn, reduction.recipe) ? warpSize : 1;
  llvm::Value *lane = b.CreateAnd(thread.number, stride - 1);
  Reduction share = reduction;
  if (stride > 1)
    share.own = combineInWarp(fn, reduction, thread, lane);

  // The original of a spread loop may belong to all teams, unless its recipe is by reference.
  if (canCombineAtomically(fn, reduction.recipe) || (isSpreadBody(fn) && !reduction.recipe.byRef()))
    return fn.emitIf(b.CreateIsNull(lane), [&] { combineFromOneThread(fn, construct, share); });
  // The threads take turns between barriers: a lock would make all teams wait for each other.
  const auto combine = [&] { combineInto(fn, share.recipe, share.original, share.own); };
  fn.emitFor(b.getInt64(0), thread.count, b.getInt64(stride), [&](llvm::Value *turn) {
    fn.emitIf(b.CreateICmpEQ(thread.number, turn), combine);
    emitBarrier(fn, construct);
  });
}

} // namespace davit
