#include "analysis/Captures.h"

#include "analysis/Constructs.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

template <typename Access> bool isPlainAccess(Access access, Value slot, Type type) {
  return access.address() == slot && type == slot.definingOp().as<AllocaOp>().type() &&
         !access.isVolatile() && access.order() == MemoryOrder::None;
}

} // namespace

bool isDescription(Value value) { return isAnyOf<MapInfoOp, MapBoundsOp>(value.definingOp()); }

void forEachRuntimeValue(Value value, llvm::function_ref<void(Value)> visit) {
  if (!isDescription(value)) {
    if (value && !value.constant())
      visit(value);
    return;
  }
  llvm::SmallSetVector<Value, 8> parts;
  parts.insert(value);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (isDescription(parts[i]))
      parts[i].definingOp().forEachOperand([&](Value part) { parts.insert(part); });
    else if (!parts[i].constant())
      visit(parts[i]);
  }
}

/// The function or outlined body that is being visited.
struct Captures::Scope {
  Op owner;
  llvm::SmallSetVector<Value, 8> captures{};
};

Captures::Captures(Op topLevel) {
  Scope scope{topLevel};
  visitRegions(topLevel, scope);
}

void Captures::visitRegions(Op owner, Scope &scope) {
  for (unsigned i = 0; i < owner.regionCount(); ++i) {
    for (const Block block : owner.region(i).reachableBlocks()) {
      homes[block] = scope.owner;
      for (const Op op : block.ops())
        visit(op, scope);
    }
  }
}

void Captures::visit(Op op, Scope &scope) {
  noteUses(op, scope);
  if (auto slot = op.as<AllocaOp>(); slot && (!slot.count() || slot.count().integer() == 1))
    fixedSlots[slot.result()] = true;
  if (!op.has(Trait::Outlined))
    return visitRegions(op, scope);

  Scope inner{op};
  visitRegions(op, inner);
  for (const Value value : inner.captures) {
    if (homes.lookup(value.block()) != scope.owner)
      scope.captures.insert(value);
    if (!isAnyOf<ParallelOp, TeamsOp>(op)) // the slot's thread may go on while the body runs
      fixedSlots.erase(value);
  }
  bodies[op].assign(inner.captures.begin(), inner.captures.end());
}

void Captures::noteUses(Op op, Scope &scope) {
  const auto use = [&](Value value) {
    const bool local = homes.lookup(value.block()) == scope.owner;
    if (!local)
      scope.captures.insert(value);
    const auto slot = fixedSlots.find(value);
    if (slot == fixedSlots.end())
      return;
    // The slot's own thread may store to it, since that thread waits while a team runs.
    if (auto store = op.as<StoreOp>())
      slot->second &=
          local && store.value() != value && isPlainAccess(store, value, store.value().type());
    else
      slot->second &= op.is<LoadOp>() && isPlainAccess(op.as<LoadOp>(), value, op.result().type());
  };
  op.forEachOperand([&](Value operand) { forEachRuntimeValue(operand, use); });
}

} // namespace davit
