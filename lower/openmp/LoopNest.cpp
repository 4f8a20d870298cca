#include "lower/openmp/LoopNest.h"

#include "analysis/Constructs.h"
#include "lower/scalar/Flags.h"

namespace davit {
namespace {

bool isConstant(llvm::Value *value, uint64_t number) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant && constant->equalsInt(number);
}

bool isNatural(llvm::Value *value) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant && !constant->isNegative();
}

/// Tells LLVM that a signed variable has gone up from zero or more, which makes widening it cheap.
void markNatural(llvm::IRBuilderBase &b, llvm::Value *variable) {
  b.CreateAssumption(b.CreateIsNotNeg(variable));
  if (auto *sum = llvm::dyn_cast<llvm::BinaryOperator>(variable)) {
    sum->setHasNoSignedWrap();
    sum->setHasNoUnsignedWrap();
  }
}

void addUnrollHints(FunctionLowering &fn, LoopNestOp op,
                    llvm::SmallVectorImpl<llvm::Metadata *> &hints) {
  llvm::LLVMContext &context = fn.module.context;
  if (op.unroll() == UnrollKind::Full)
    hints.push_back(loopHint(context, "unroll.full"));
  else if (op.unrollFactor())
    hints.push_back(loopHint(context, "unroll.count", fn.b.getInt32(uint32_t(op.unrollFactor()))));
  else if (op.unroll() != UnrollKind::None)
    hints.push_back(loopHint(context, "unroll.enable"));
}

/// The index of one collapsed loop, which takes the values from 0 to `last`.
struct Counter {
  llvm::Value *index, *last;
  /// Whether to allow for a step past the end of the index's type. No loop runs that long with 64
  /// bits.
  bool mayWrap;
};

/// Moves the counters on by `move` iterations, an i32. Returns whether they have passed their end.
/// What spills over from an inner loop is less than `move`, so all divisions have 32 bits.
llvm::Value *advance(FunctionLowering &fn, llvm::MutableArrayRef<Counter> counters,
                     llvm::Value *move) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *one = b.getInt32(1);
  for (auto &[index, last, mayWrap] : llvm::reverse(counters)) {
    llvm::Type *type = index->getType();
    llvm::Value *room = b.CreateNUWSub(last, index);
    llvm::Value *spills = b.CreateICmpUGT(b.CreateZExt(move, type), room);
    index = b.CreateAdd(index, b.CreateZExt(move, type));
    if (&index == &counters.front().index)
      return mayWrap ? spills : b.CreateICmpUGT(index, last);
    llvm::Value *excess = b.CreateAdd(move, b.CreateNot(b.CreateTrunc(room, b.getInt32Ty())));
    llvm::Value *capped = smaller(b, last, llvm::ConstantInt::get(type, UINT32_MAX - 1));
    llvm::Value *trips = b.CreateNUWAdd(b.CreateTrunc(capped, b.getInt32Ty()), one);
    const auto rowsAhead = [&] { return b.CreateAdd(b.CreateUDiv(excess, trips), one); };
    move = fn.valueIf(spills, rowsAhead, b.getInt32(0));
    llvm::Value *rest = b.CreateSub(excess, b.CreateMul(b.CreateSub(move, one), trips));
    index = b.CreateSelect(spills, b.CreateZExt(rest, type), index);
  }
  llvm_unreachable("a nest has an outermost loop");
}

} // namespace

// The distance between the bounds is taken as unsigned, which is exact even at the type's limits.
llvm::Value *countTrips(llvm::IRBuilderBase &b, LoopNestOp op, llvm::Value *first,
                        llvm::Value *bound, llvm::Value *step) {
  llvm::Type *type = first->getType();
  llvm::Value *upward = b.CreateICmpSGT(step, llvm::ConstantInt::get(type, 0));
  llvm::Value *low = choose(b, upward, first, bound), *high = choose(b, upward, bound, first);
  llvm::Value *stride = choose(b, upward, step, b.CreateNeg(step));
  llvm::CmpInst::Predicate empty =
      op.inclusive() ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_SLE;
  if (op.isUnsigned())
    empty = llvm::ICmpInst::getUnsignedPredicate(empty);

  llvm::Value *span = b.CreateSub(high, low);
  if (!op.inclusive())
    span = b.CreateSub(span, llvm::ConstantInt::get(type, 1));
  llvm::Value *steps = isConstant(stride, 1) ? span : b.CreateUDiv(span, stride);
  llvm::Value *trips = b.CreateAdd(b.CreateZExtOrTrunc(steps, b.getInt64Ty()), b.getInt64(1));
  return choose(b, b.CreateICmp(empty, high, low), b.getInt64(0), trips);
}

llvm::Value *divideRoundingUp(llvm::IRBuilderBase &b, llvm::Value *count, llvm::Value *size) {
  if (isConstant(size, 1))
    return count;
  llvm::Value *whole = b.CreateUDiv(count, size);
  return b.CreateAdd(whole,
                     b.CreateZExt(b.CreateIsNotNull(b.CreateURem(count, size)), b.getInt64Ty()));
}

llvm::Value *positiveSize(FunctionLowering &fn, Value size) {
  if (const std::optional<int64_t> known = size.integer())
    return fn.b.getInt64(std::max<int64_t>(*known, 1));
  return fn.b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, fn.integer(size, fn.b.getInt64Ty()),
                                    fn.b.getInt64(1));
}

LoopNestOp nestOf(Op wrapper) {
  return wrapper.has(Trait::LoopWrapper) ? nestOf(wrappedBy(wrapper)) : wrapper.as<LoopNestOp>();
}

LoopNest::LoopNest(FunctionLowering &lowering, LoopNestOp nest) : fn(lowering), op(nest) {
  fn.takeAll<InclusiveBoundsClause, UnsignedClause, UnrollClause>(op);
  for (auto [lower, upper, by] : llvm::zip(op.lowerBounds(), op.upperBounds(), op.steps())) {
    llvm::Value *first = fn.value(lower), *step = fn.value(by);
    loops.push_back({first, step, countTrips(fn.b, op, first, fn.value(upper), step)});
  }
  // A loop over tiles takes as its values the number of each tile's first iteration.
  for (auto [loop, given] : llvm::zip(loops, fn.take<TileClause>(op).tileSizes())) {
    llvm::Value *size = tileSizes.emplace_back(positiveSize(fn, given));
    tileLoops.push_back({fn.b.getInt64(0), size, divideRoundingUp(fn.b, loop.trips, size)});
  }
  current.resize(tileLoops.size() + loops.size());

  const size_t rectangular = tileLoops.empty() ? loops.size() : tileLoops.size();
  const auto collapse = fn.take<CollapseClause>(op);
  collapsed = collapse ? size_t(collapse.collapse()) : rectangular;
  if (collapsed > rectangular) {
    fn.error(op, "'collapse' may reach only the " + llvm::Twine(rectangular) + " outer loops");
    collapsed = rectangular;
  }
  total = loopAt(0).trips;
  for (size_t depth = 1; depth < collapsed; ++depth)
    total = fn.b.CreateMul(total, loopAt(depth).trips);
}

LoopNest::Loop LoopNest::loopAt(size_t depth) const {
  if (depth < tileLoops.size())
    return tileLoops[depth];
  const size_t own = depth - tileLoops.size();
  const Loop &whole = loops[own];
  if (own >= tileLoops.size())
    return whole;
  llvm::Value *first = valueAt(whole, current[own]);
  return {first, whole.step,
          smaller(fn.b, tileSizes[own], fn.b.CreateSub(whole.trips, current[own]))};
}

llvm::Value *LoopNest::valueAt(const Loop &loop, llvm::Value *index) const {
  if (isConstant(index, 0))
    return loop.first;
  llvm::Value *steps = fn.b.CreateZExtOrTrunc(index, loop.first->getType());
  return fn.b.CreateAdd(loop.first,
                        isConstant(loop.step, 1) ? steps : fn.b.CreateMul(steps, loop.step));
}

void LoopNest::run(Range range, const Hooks &hooks) {
  if (collapsed == 1)
    runLoop(0, range.begin, range, hooks);
  else
    fn.emitIf(fn.b.CreateICmpULT(range.begin, range.end), [&] { runRows(range, hooks); });
}

llvm::SmallVector<llvm::Value *, 4> LoopNest::indicesOf(llvm::Value *number) const {
  llvm::IRBuilder<> &b = fn.b;
  llvm::SmallVector<llvm::Value *, 4> indices(collapsed);
  for (size_t depth = collapsed - 1; depth > 0; --depth) {
    llvm::Value *trips = loopAt(depth).trips;
    if (number->getType() != trips->getType()) // the number is less than this limit
      trips = b.CreateTrunc(smaller(b, trips, b.getInt64(UINT32_MAX)), number->getType());
    indices[depth] = b.CreateURem(number, trips);
    number = b.CreateUDiv(number, trips);
  }
  indices[0] = number;
  return indices;
}

// The step is added to the innermost index, and carried outward. Each index has 32 bits where
// that is sure to be enough, since wider arithmetic costs a GPU twice the registers.
void LoopNest::run(Range range, Stride stride, const Hooks &hooks) {
  llvm::IRBuilder<> &b = fn.b;
  const bool isWhole = isConstant(range.begin, 0) && range.end == total;
  const auto staysNatural = [&](size_t depth) {
    return !op.isUnsigned() && tileLoops.empty() && isNatural(loops[depth].first) &&
           isNatural(loops[depth].step);
  };
  llvm::Value *first = b.CreateNUWAdd(range.begin, b.CreateZExt(stride.first, b.getInt64Ty()));
  fn.emitIf(b.CreateICmpULT(first, range.end), [&] {
    const auto starts = indicesOf(isWhole ? stride.first : first);
    llvm::SmallVector<Counter, 4> counters;
    for (size_t depth = 0; depth < collapsed; ++depth) {
      const Loop loop = loopAt(depth);
      const auto *trips = llvm::dyn_cast<llvm::ConstantInt>(loop.trips);
      const bool isNarrow = loop.first->getType()->getIntegerBitWidth() <= 32 ||
                            (trips && trips->getValue().isIntN(32));
      llvm::Type *type = b.getIntNTy(isNarrow ? 32 : 64);
      // Given a constant count and no wrapping, LLVM would widen the index again.
      const bool isShort = !trips && staysNatural(depth);
      counters.push_back({b.CreateZExtOrTrunc(starts[depth], type),
                          b.CreateTrunc(b.CreateSub(loop.trips, b.getInt64(1)), type),
                          isNarrow && !isShort});
    }

    llvm::BasicBlock *before = b.GetInsertBlock(), *loop = fn.block("loop"),
                     *after = fn.block("loop.end");
    fn.continueIn(loop);
    const auto carried = [&](llvm::Value *initial) {
      llvm::PHINode *phi = b.CreatePHI(initial->getType(), 2);
      phi->addIncoming(initial, before);
      return phi;
    };
    llvm::PHINode *number = carried(first);
    llvm::SmallVector<llvm::PHINode *, 4> indices;
    for (Counter &counter : counters)
      counter.index = indices.emplace_back(carried(counter.index));
    for (size_t depth = 0; depth < collapsed; ++depth) {
      current[depth] = valueAt(loopAt(depth), counters[depth].index);
      if (staysNatural(depth))
        markNatural(b, current[depth]);
    }
    const auto inside = [&] { runInside(collapsed, hooks); };
    hooks.iteration ? hooks.iteration(number, inside) : inside();

    llvm::Value *isOver = advance(fn, counters, stride.step);
    for (auto [index, counter] : llvm::zip_equal(indices, counters))
      index->addIncoming(counter.index, b.GetInsertBlock());
    llvm::Value *step = b.CreateZExt(stride.step, b.getInt64Ty());
    if (!isWhole)
      isOver = b.CreateICmpUGE(step, b.CreateNUWSub(range.end, number));
    number->addIncoming(b.CreateAdd(number, step), b.GetInsertBlock());
    closeLoop(collapsed - 1, b.CreateCondBr(b.CreateNot(isOver), loop, after), hooks);
    fn.continueIn(after);
  });
}

// A row is a run of the innermost collapsed loop. Only the first and last can be partial.
void LoopNest::runRows(Range range, const Hooks &hooks) {
  llvm::IRBuilder<> &b = fn.b;
  assert(collapsed > 1 && "a single loop has no rows");
  const size_t inner = collapsed - 1;
  const llvm::SmallVector<llvm::Value *, 4> start = indicesOf(range.begin);

  llvm::BasicBlock *before = b.GetInsertBlock(), *row = fn.block("row"),
                   *after = fn.block("row.end");
  fn.continueIn(row);
  const auto carried = [&](llvm::Value *initial) {
    llvm::PHINode *phi = b.CreatePHI(b.getInt64Ty(), 2);
    phi->addIncoming(initial, before);
    return phi;
  };
  llvm::PHINode *number = carried(range.begin);
  const llvm::SmallVector<llvm::PHINode *, 4> indices = llvm::map_to_vector<4>(start, carried);
  for (size_t depth = 0; depth < inner; ++depth)
    current[depth] = valueAt(loopAt(depth), indices[depth]);
  llvm::Value *toRowEnd = b.CreateNUWSub(loopAt(inner).trips, indices[inner]);
  llvm::Value *next =
      b.CreateNUWAdd(number, smaller(b, toRowEnd, b.CreateNUWSub(range.end, number)));
  runLoop(inner, indices[inner], {number, next}, hooks);

  // The outer indices advance like an odometer.
  llvm::Value *carry = b.getTrue();
  for (size_t depth = inner; depth-- > 0;) {
    llvm::Value *index = b.CreateAdd(indices[depth], b.CreateZExt(carry, b.getInt64Ty()));
    if (depth > 0) {
      carry = b.CreateICmpEQ(index, loopAt(depth).trips);
      index = b.CreateSelect(carry, b.getInt64(0), index);
    }
    indices[depth]->addIncoming(index, b.GetInsertBlock());
  }
  indices[inner]->addIncoming(b.getInt64(0), b.GetInsertBlock());
  number->addIncoming(next, b.GetInsertBlock());
  b.CreateCondBr(b.CreateICmpULT(next, range.end), row, after);
  fn.continueIn(after);
}

// The loop's variable is a separate induction variable, in its own type, and does not control the
// exit. So it cannot wrap before its last use, and its `nsw` lets LLVM widen and vectorize it.
void LoopNest::runLoop(size_t depth, llvm::Value *firstIndex, Range counted, const Hooks &hooks) {
  llvm::IRBuilder<> &b = fn.b;
  const Loop loop = loopAt(depth);
  const bool isShared = depth + 1 == collapsed;
  const bool isSigned = !op.isUnsigned() && depth >= tileLoops.size();
  llvm::Value *first = valueAt(loop, firstIndex);
  llvm::BasicBlock *before = b.GetInsertBlock();
  const auto inside = [&] { runInside(depth + 1, hooks); };
  llvm::BranchInst *latch =
      fn.emitFor(counted.begin, counted.end, b.getInt64(1), [&](llvm::Value *number) {
        llvm::PHINode *variable = b.CreatePHI(first->getType(), 2);
        variable->addIncoming(first, before);
        current[depth] = variable;
        if (isShared && hooks.iteration)
          hooks.iteration(number, inside);
        else
          inside();
        variable->addIncoming(b.CreateAdd(variable, loop.step, "", false, isSigned),
                              b.GetInsertBlock());
      });
  closeLoop(depth, latch, hooks);
}

void LoopNest::closeLoop(size_t depth, llvm::BranchInst *latch, const Hooks &hooks) {
  llvm::SmallVector<llvm::Metadata *> hints;
  if (depth + 1 == current.size())
    addUnrollHints(fn, op, hints);
  if (depth + 1 == collapsed && hooks.annotate)
    hooks.annotate(latch, hints);
  setLoopHints(latch, hints);
}

void LoopNest::runInside(size_t depth, const Hooks &hooks) {
  if (depth < current.size())
    return runLoop(depth, fn.b.getInt64(0), {fn.b.getInt64(0), loopAt(depth).trips}, hooks);
  for (auto [argument, value] :
       llvm::zip(op.body().entry().arguments(), llvm::drop_begin(current, tileLoops.size())))
    fn.bind(argument, value);
  if (hooks.body)
    hooks.body();
  else
    fn.lowerRegion(op.body());
}

// With no wrapper, the thread runs all the iterations.
void lowerOp(FunctionLowering &fn, LoopNestOp op) {
  LoopNest nest(fn, op);
  nest.run(nest.iterations(), {});
}

} // namespace davit
