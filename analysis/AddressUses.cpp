#include "analysis/AddressUses.h"

#include "analysis/Constructs.h"
#include "analysis/KnownFunctions.h"
#include "ir/Queries.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

/// The address at which the op reads or writes one value; null if it does not.
Value accessedAddress(Op op) {
  const bool isAccess =
      isAnyOf<LoadOp, StoreOp, AtomicRmwOp, CmpXchgOp>(op) || isAtomicConstruct(op);
  return isAccess ? op.get<Value>(*op.info().findField("address")) : Value();
}

/// What the op itself does with one of its operands. A callee's parameter adds its own uses.
AddressUseSet useBy(Op op, Value operand) {
  if (const auto call = op.as<CallOp>()) {
    const Op callee = operand == call.callee() ? Op() : calleeOf(call);
    const bool isFollowed = isFinalDefinition(callee) && !callee.as<FuncOp>().type().isVariadic();
    // A library function keeps no address, but may return one.
    const bool onlyReads = callee && !hasBody(callee) &&
                           !op.result().type().scalar().is(Type::Pointer) &&
                           !mayHave(libraryEffects(callee.symbol().str()), Effect::Writes);
    return isFollowed || onlyReads ? AddressUse::Read : AddressUse::Escapes;
  }
  if (const Value destination = bulkDestination(op))
    return operand == destination ? AddressUse::Written : AddressUse::Read;
  if (isAnyOf<GepOp, ICmpOp, YieldOp>(op))
    return op.is<YieldOp>() ? AddressUse::Yielded : AddressUse::Read;

  if (operand != accessedAddress(op))
    return AddressUse::Escapes;
  unsigned times = 0; // an op may store an address at that same address
  op.forEachOperand([&](Value each) { times += each == operand; });
  AddressUseSet uses = times > 1 ? AddressUse::Escapes : AddressUseSet();
  if (AtomicClause(op) || !isAnyOf<LoadOp, StoreOp>(op))
    uses |= AddressUse::Atomic;
  return uses | (isAnyOf<LoadOp, AtomicReadOp>(op) ? AddressUse::Read : AddressUse::Written);
}

/// The slots in the op that are only loaded and stored whole. Unoptimized code keeps addresses
/// there.
llvm::DenseSet<Value> findHolders(Op root) {
  llvm::DenseSet<Value> holders, others;
  root.walk([&](Op op) {
    if (op.as<AllocaOp>().type().is(Type::Pointer))
      holders.insert(op.result());
    const Value stored = op.as<StoreOp>().value();
    const Type moved = op.is<LoadOp>() ? op.result().type() : stored.type();
    op.forEachOperand([&](Value operand) {
      if (operand.definingOp().is<AllocaOp>() && (!moved.is(Type::Pointer) || operand == stored))
        others.insert(operand);
    });
  });
  llvm::set_subtract(holders, others);
  return holders;
}

/// Like `objectAt`, but follows each `gep` only once, however long the chains are.
class Objects {
public:
  /// For each of `findHolders`, one of its loads, which stands for them all.
  llvm::DenseMap<Value, Value> contents;

  /// The slot, block argument or holder's contents in which the address lies; otherwise null.
  Value trackedAt(Value address) {
    llvm::SmallVector<Value> chain;
    for (; address.definingOp().is<GepOp>() && known.try_emplace(address).second;
         address = address.definingOp().as<GepOp>().base())
      chain.push_back(address);
    const Op op = address.definingOp();
    const bool isTracked = !address.constant() && (!op || op.is<AllocaOp>());
    const Value object = isTracked         ? address
                         : op.is<LoadOp>() ? contents.lookup(op.as<LoadOp>().address())
                                           : known.lookup(address);
    for (const Value step : chain)
      known[step] = object;
    return object;
  }

private:
  llvm::DenseMap<Value, Value> known;
};

} // namespace

AddressUses::AddressUses(llvm::ArrayRef<Op> code) {
  llvm::SetVector<Op> scanned(llvm::from_range, code);
  Objects objects;
  llvm::DenseSet<Value> holders;
  const auto scan = [&](Op op) {
    op.forEachOperand([&](Value operand) {
      const Value object = objects.trackedAt(operand);
      const auto store = op.as<StoreOp>();
      if (object && operand == store.value() && holders.contains(store.address())) {
        uses[object] |= AddressUse::Read;
        if (const Value loaded = objects.contents.lookup(store.address()))
          uses.inherit(object, loaded);
      } else if (object) {
        uses[object] |= useBy(op, operand);
      }
    });
    const auto call = op.as<CallOp>();
    const Block entry = call ? calleeOf(call).body().entry() : Block();
    for (const auto [argument, parameter] : llvm::zip(call.arguments(), entry.arguments())) {
      if (const Value object = objects.trackedAt(argument)) {
        uses.inherit(object, parameter);
        scanned.insert(calleeOf(call));
      }
    }
  };
  for (size_t i = 0; i < scanned.size(); ++i) {
    const Op root = scanned[i];
    holders = findHolders(root);
    root.walk([&](Op op) {
      if (const Value slot = op.as<LoadOp>().address(); holders.contains(slot))
        objects.contents.try_emplace(slot, op.result());
    });
    root.walk(scan);
  }
  uses.solve();
}

} // namespace davit
