// The runtime is told of each loop as counting from zero by one, so bounds, steps and types of any
// kind work alike.

#include "lower/openmp/Doacross.h"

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
  llvm::Type *i64 = b.getInt64Ty();
  llvm::Value *dimensions = fn.slot(llvm::ArrayType::get(i64, 3 * count));
  for (size_t i = 0; i < count; ++i) {
    // An empty loop is given one iteration, which nothing waits for.
    llvm::Value *last =
        b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, nest.tripCount(i), b.getInt64(1));
    const std::array<llvm::Value *, 3> bounds{b.getInt64(0), last, b.getInt64(1)};
    for (auto [place, bound] : llvm::enumerate(bounds))
      b.CreateStore(bound, b.CreateConstGEP1_64(i64, dimensions, 3 * i + place));
  }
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
  llvm::Type *i64 = fn.b.getInt64Ty();
  llvm::Value *vector = fn.slot(llvm::ArrayType::get(i64, count));
  for (size_t i = 0; i < count; ++i) {
    llvm::Value *number = iterationNumber(fn, nest, i, values[i]);
    fn.b.CreateStore(number, fn.b.CreateConstGEP1_64(i64, vector, i));
  }
  if (isSink)
    callUnlessAlone(fn, op, "__kmpc_doacross_wait", vector);
  else
    callUnlessAlone(fn, op, "__kmpc_doacross_post", vector);
}

} // namespace davit
