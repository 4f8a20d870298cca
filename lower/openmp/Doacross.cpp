// Lowers doacross loops, whose iterations wait for earlier ones. The runtime is told that each loop
// counts from zero by one, so that any bounds, steps and types work alike.

#include "lower/openmp/Loops.h"
#include "lower/openmp/Team.h"

namespace davit {
namespace {

size_t orderedLoops(Op loop) {
  const auto count = size_t(OrderedClause(loop).orderedLoops());
  return count ? std::min(count, nestOf(loop).lowerBounds().size()) : 0;
}

/// Which iteration of the nest's loop has this value; a number outside the loop if none has.
llvm::Value *iterationNumber(FunctionLowering &fn, LoopNestOp nest, size_t loop, Value value) {
  llvm::IRBuilder<> &b = fn.b;
  const auto widen = [&](Value of) {
    return b.CreateIntCast(fn.value(of), b.getInt64Ty(), !nest.isUnsigned());
  };
  llvm::Value *first = widen(nest.lowerBounds()[loop]),
              *step = fn.integer(nest.steps()[loop], b.getInt64Ty());
  // Unsigned, since a loop may span more than half of its type.
  llvm::Value *downward = b.CreateIsNeg(step), *ahead = b.CreateSub(widen(value), first);
  llvm::Value *distance = b.CreateSelect(downward, b.CreateNeg(ahead), ahead);
  llvm::Value *stride = b.CreateSelect(downward, b.CreateNeg(step), step);
  llvm::Value *number = b.CreateUDiv(distance, stride);
  return b.CreateSelect(b.CreateIsNull(b.CreateURem(distance, stride)), number, b.getInt64(-1));
}

/// One thread has nothing to wait for, and in `teams` libomp fails to notice that it is alone.
void callUnlessAlone(FunctionLowering &fn, Op op, RuntimeFunction function,
                     llvm::ArrayRef<llvm::Value *> arguments = {}) {
  llvm::Value *threads = platformOf(fn).worker(fn, Level::Team).count;
  fn.emitIf(fn.b.CreateICmpUGT(threads, fn.b.getInt64(1)),
            [&] { callRuntimeAt(fn, op, function, arguments); });
}

} // namespace

void beginDoacross(FunctionLowering &fn, Op loop, const LoopNest &nest) {
  const size_t count = orderedLoops(loop);
  if (!count)
    return;
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<llvm::Value *> bounds; // the lower bound, upper bound and step of each loop
  for (size_t i = 0; i < count; ++i) {
    // An empty loop is given one iteration, which nothing waits for.
    llvm::Value *last =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, nest.tripCount(i), b.getInt64(1));
    bounds.append({b.getInt64(0), last, b.getInt64(1)});
  }
  llvm::Value *dimensions =
      fn.recordSlot(llvm::ArrayType::get(b.getInt64Ty(), bounds.size())).fill(bounds);
  emitAllOrNone(fn, loop);
  callUnlessAlone(fn, loop, "__kmpc_doacross_init", {b.getInt32(count), dimensions});
}

void endDoacross(FunctionLowering &fn, Op loop) {
  if (orderedLoops(loop))
    callUnlessAlone(fn, loop, "__kmpc_doacross_fini");
}

void lowerOp(FunctionLowering &fn, DoacrossOp op) {
  const Op loop = around(fn).innermost();
  const size_t count = orderedLoops(loop);
  const bool isSink = op.kind() == DoacrossKind::Sink;
  if (!count || (isSink && op.iteration().size() != count))
    return fn.error(op,
                    "'omp.doacross' must stand in a loop whose 'ordered' clause counts its loops");
  const LoopNestOp nest = nestOf(loop);
  const List<Value> values = isSink ? op.iteration() : nest.body().entry().arguments();
  const RecordRef numbers = fn.recordSlot(llvm::ArrayType::get(fn.b.getInt64Ty(), count));
  for (size_t i = 0; i < count; ++i)
    numbers.store(i, iterationNumber(fn, nest, i, values[i]));
  if (isSink)
    callUnlessAlone(fn, op, "__kmpc_doacross_wait", numbers.address);
  else
    callUnlessAlone(fn, op, "__kmpc_doacross_post", numbers.address);
}

} // namespace davit
