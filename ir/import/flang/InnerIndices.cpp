// The index of a sequential loop is private in the innermost `parallel`, `teams` or task. flang
// leaves it shared in `teams`, and in the worksharing loops that it makes of a `loop` among teams.
// Here each team gets its own index, and so does each iteration of such a loop.
//
// flang's last MLIR has no op for a sequential loop, so its branches are matched.
#include "ir/import/flang/Mends.h"

#include <llvm/ADT/MapVector.h>

namespace davit::importer {
namespace {

/// The store with which the block starts, if it stores an argument of `header` or its lower bits.
StoreOp storeOfCounter(Block block, Block header) {
  const Op first = block.front();
  const auto store = (first.is<TruncOp>() ? first.next() : first).as<StoreOp>();
  const Value counter = first.is<TruncOp>() ? first.as<TruncOp>().value() : store.value();
  return llvm::is_contained(header.arguments(), counter) ? store : StoreOp();
}

/// A loop without jumps, or an implied one, passes its counter round as an argument. Both its body
/// and its exit start by storing that in the index.
StoreOp indexAtHeader(Block header, llvm::ArrayRef<Block> next) {
  const StoreOp inBody = storeOfCounter(next[0], header);
  return inBody.address() == storeOfCounter(next[1], header).address() ? inBody : StoreOp();
}

/// A loop with jumps keeps its remaining trips in a slot. One statement at its end lowers that
/// count and steps the index.
StoreOp indexAtLatch(Block latch, Block header) {
  const Value trips = header.front().as<LoadOp>().address();
  if (!trips.definingOp().is<AllocaOp>())
    return {};
  StoreOp count, step;
  for (const Op op : latch.ops())
    if (const auto store = op.as<StoreOp>())
      count = std::exchange(step, store);
  const Op old = step.value().definingOp().as<AddOp>().lhs().definingOp();
  const Location here = count.location(), there = step.location();
  const bool matches = count.address() == trips && count.value().definingOp().is<SubOp>() &&
                       old.as<LoadOp>().address() == step.address() && here.line != 0 &&
                       here.line == there.line && here.column == there.column;
  return matches ? step : StoreOp();
}

/// If the op is a branch of a sequential loop, a store to that loop's index.
StoreOp indexStoreAt(Op op) {
  llvm::SmallVector<Block, 2> next;
  op.forEachSuccessor([&](Block block) { next.push_back(block); });
  return next.size() == 2   ? indexAtHeader(op.block(), next)
         : next.size() == 1 ? indexAtLatch(op.block(), next[0])
                            : StoreOp();
}

/// Gives the op's body its own indices. The arguments of `owners` are its own already.
void privatizeIndices(Builder &builder, Op scope, llvm::ArrayRef<Op> owners) {
  llvm::DenseSet<Block> own;
  for (const Op owner : owners)
    own.insert(owner.region(0).entry());
  llvm::MapVector<Value, Type> indices;
  llvm::SmallVector<Op> inside;
  scope.walk([&](Op op) {
    if (op == scope)
      return;
    inside.push_back(op);
    own.insert(op.block());
    if (const StoreOp store = indexStoreAt(op); store.value().type().is(Type::Integer))
      indices.try_emplace(store.address(), store.value().type());
  });
  llvm::DenseMap<Value, Value> copies;
  for (const auto &[index, type] : indices) {
    if (index.block() && own.contains(index.block()))
      continue;
    insertBefore(builder, scope.region(0).entry().front());
    copies[index] = builder.createAlloca(type);
  }
  if (!copies.empty())
    for (const Op op : inside)
      builder.replaceOperands(op, [&](Value old) { return copies.lookup_or(old, old); });
}

/// If threads share a loop among teams or inside one, the ops that make their private copies.
llvm::SmallVector<Op> ownersOfThreadCopies(LoopNestOp nest) {
  llvm::SmallVector<Op> owners;
  for (Op op = nest.parent(); op.has(Trait::LoopWrapper); op = op.parent())
    owners.push_back(op);
  if (llvm::none_of(owners, [](Op op) { return op.is<WsloopOp>(); }))
    return {};
  const Op top = owners.back();
  if (top.is<DistributeOp>() && top.parent().is<ParallelOp>())
    owners.push_back(top.parent());
  else if (!enclosingConstructOf(top).is<DistributeOp>())
    return {};
  return owners;
}

} // namespace

void mendInnerIndices(Builder &builder, Op function) {
  llvm::SmallVector<Op> scopes;
  function.walk([&](Op op) {
    if (op.is<TeamsOp>() || op.is<LoopNestOp>())
      scopes.push_back(op);
  });
  for (const Op scope : llvm::reverse(scopes)) { // inner ones first
    if (scope.is<TeamsOp>())
      privatizeIndices(builder, scope, {});
    else if (const auto owners = ownersOfThreadCopies(scope.as<LoopNestOp>()); !owners.empty())
      privatizeIndices(builder, scope, owners);
  }
}

} // namespace davit::importer
