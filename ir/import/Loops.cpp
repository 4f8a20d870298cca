// OpenMP's loops. MLIR has two kinds: `omp.loop_nest`, and canonical loops that later ops transform
// through handles. Both become `omp.loop_nest`, with the transformations as its clauses.
#include "ir/import/Readers.h"

namespace davit::importer {
namespace {

/// The loop that a handle names. Unless `mayBeGenerated`, it must not be the result of a `tile`.
LoopNestOp loopOf(OpReader &op, Value handle, bool mayBeGenerated) {
  const auto [loop, generated] = op.importer.references.loops.lookup(handle);
  if (!loop || (generated && !mayBeGenerated)) {
    op.fail("'" + op.syntax.name + "' is supported only on a loop that is written out before it");
    return {};
  }
  return loop;
}

bool holdsOnly(LoopNestOp outer, LoopNestOp inner) {
  const Block body = outer.region(0).entry();
  return !body.next() && body.front() == inner && inner.next().is<YieldOp>();
}

/// Turns perfectly nested loops into one nest, which keeps the innermost body.
LoopNestOp merge(Builder &builder, llvm::ArrayRef<LoopNestOp> loops, LoopNestOperands fields) {
  assert(!loops.empty() && fields.lowerBounds.empty() && "the bounds come from the loops");
  const LoopNestOp nest = loops.back();
  const Block body = nest.region(0).entry(), current = builder.insertionBlock();
  llvm::DenseMap<Value, Value> indices;
  for (const auto [depth, loop] : llvm::enumerate(loops)) {
    fields.lowerBounds.push_back(loop.lowerBounds()[0]);
    fields.upperBounds.push_back(loop.upperBounds()[0]);
    fields.steps.push_back(loop.steps()[0]);
    const Value index = loop.region(0).entry().arguments()[0];
    if (loop != nest)
      indices[index] = builder.insertArgument(body, depth, index.type());
  }
  if (loops.size() > 1) {
    const auto merged = [&](Value value) { return indices.lookup_or(value, value); };
    nest.walk([&](Op op) { builder.replaceOperands(op, merged); });
    builder.setInsertionPointBefore(loops.front());
    builder.move(nest);
    builder.erase(loops.front());
    builder.setInsertionPointToEnd(current);
  }
  builder.update(nest, fields.state());
  return nest;
}

} // namespace

void readLoopNest(OpReader &op) {
  const size_t loops = op.operands.size() / 3;
  if (!op.hasOperands(loops * 3) || !op.hasRegions(1))
    return;
  const llvm::SmallVector<int64_t> tiles = op.take("tile_sizes").integers();
  for (const int64_t size : tiles)
    op.set("tileSizes", op.builder.i64(size));
  const Attr collapse = op.take("collapse_num_loops");
  if (const size_t count = collapse ? collapse.natural() : 1; count != loops || !tiles.empty())
    op.set("collapse", count);
  op.readRegion(op.syntax.regions[0], op.translate(), 0);
}

void readLoopHandle(OpReader &op) {
  if (op.hasOperands(0) && op.hasResults(1))
    op.defineResult(op.importer.scope.makeStandIn(op.resultType()));
}

void readCanonicalLoop(OpReader &op) {
  if (!op.hasOperands(op.operands.size() == 2 ? 2 : 1) || !op.hasRegions(1))
    return;
  const Type type = op.operands[0].type();
  if (!type.is(Type::Integer) || op.isEmpty(op.syntax.regions[0]))
    return op.fail("a canonical loop needs an integer trip count and a body");
  LoopNestOperands fields;
  fields.lowerBounds = {op.builder.integer(type, 0)};
  fields.upperBounds = {op.operands[0]};
  fields.steps = {op.builder.integer(type, 1)};
  fields.isUnsigned = true;
  op.state = fields.state();
  const Op loop = op.create();
  op.readRegion(op.syntax.regions[0], loop, 0);
  if (op.operands.size() == 2)
    op.importer.references.loops[op.operands[1]] = {loop.as<LoopNestOp>(), false};
}

void readTile(OpReader &op) {
  const auto groups = op.segments(3);
  const llvm::ArrayRef<Value> generated = groups[0], handles = groups[1], sizes = groups[2];
  llvm::SmallVector<LoopNestOp> loops;
  for (const Value handle : handles) {
    const LoopNestOp loop = loopOf(op, handle, false);
    if (loop && !loops.empty() && !holdsOnly(loops.back(), loop))
      op.fail("the loops to tile must be perfectly nested");
    loops.push_back(loop);
    op.importer.references.loops.erase(handle);
  }
  if (loops.empty() || sizes.size() != loops.size())
    op.fail("expected one tile size for each loop");
  if (op.failed())
    return;
  LoopNestOperands fields;
  fields.isUnsigned = true;
  fields.tileSizes.assign(sizes.begin(), sizes.end());
  const LoopNestOp nest = merge(op.builder, loops, fields);
  if (!generated.empty())
    op.importer.references.loops[generated.back()] = {nest, true};
}

void readUnroll(OpReader &op) {
  const LoopNestOp loop = op.hasOperands(1) ? loopOf(op, op.operands[0], true) : LoopNestOp();
  if (!loop)
    return;
  edit(op.builder, loop, [](auto &fields) { fields.unroll = UnrollKind::Heuristic; });
  op.importer.references.loops.erase(op.operands[0]);
}

} // namespace davit::importer
