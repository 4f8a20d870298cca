#include "analysis/ScanPhases.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {
namespace {

bool isMadeIn(Value value, Op owner) {
  return !value.constant() &&
         findOutward(value.block().region().owner(), [&](Op op) { return op == owner; });
}

/// Whether the value is a loop's variable, perhaps at another width.
bool isIndex(Value value, LoopNestOp loop) {
  while (isAnyOf<TruncOp, SExtOp, ZExtOp>(value.definingOp()))
    value = value.definingOp().get<Value>(0);
  return llvm::is_contained(loop.body().entry().arguments(), value);
}

class Phases {
public:
  Phases(LoopNestOp nest, ScanOp scan) : loop(nest), directive(scan) {
    thread = findOutward(nest, [](Op op) { return op.is<ParallelOp>() || !op.parent(); });
    for (Op wrapper = loop.parent(); wrapper.has(Trait::LoopWrapper); wrapper = wrapper.parent())
      if (isInscan(wrapper))
        scanned.insert_range(ReductionClause(wrapper).reductionVarsArguments());
    // A variable that all iterations assign at one address must be private, or they would race.
    loop.walk([&](Op op) {
      if (const Value address = op.as<StoreOp>().address(); address && !isMadeIn(address, loop))
        alwaysAssigned.insert(objectAt(address));
    });
  }

  std::optional<llvm::SmallVector<Op>> findPrelude() {
    llvm::SmallVector<Op> prelude;
    llvm::DenseSet<Value> ofFirstPhase;
    bool inPrelude = true, inSecond = false, crosses = false;
    for (const Block block : loop.body().reachableBlocks()) {
      if (!inSecond && !inPrelude)
        ofFirstPhase.insert_range(block.arguments());
      for (const Op op : block.ops()) {
        inSecond |= op == directive;
        inPrelude = inPrelude && admitToPrelude(op);
        if (inPrelude) {
          prelude.push_back(op);
          continue;
        }
        if (!inSecond && op.result())
          ofFirstPhase.insert(op.result());
        op.walk([&](Op user) {
          user.forEachOperand([&](Value operand) {
            crosses |= inSecond && ofFirstPhase.contains(operand);
            noteUse(user, operand, inSecond);
          });
        });
      }
    }
    crosses |= llvm::any_of(llvm::make_second_range(uses), [](Uses each) {
      return each.inFirst && each.inSecond && each.mayChange;
    });
    return crosses ? std::nullopt : std::optional(prelude);
  }

private:
  struct Uses {
    bool inFirst = false, inSecond = false, mayChange = false;
    bool isSetInPrelude = false, holdsIndex = false;
  };

  /// The private variable that the address lies in or was read from; null if there is none.
  Value privateAt(Value address) const {
    if (!address.type().is(Type::Pointer))
      return {};
    Value object = objectAt(address);
    while (!alwaysAssigned.contains(object) && object.definingOp().is<LoadOp>())
      object = objectAt(object.definingOp().as<LoadOp>().address());
    const bool isCopy = !object.constant() && !object.definingOp() &&
                        object.block().region().owner().has(Trait::Construct);
    const bool isOwn = (isCopy || object.definingOp().is<AllocaOp>()) && isMadeIn(object, thread);
    const bool isPrivate = isOwn || alwaysAssigned.contains(object);
    return isPrivate && !scanned.contains(object) ? object : Value();
  }

  bool admitToPrelude(Op op) {
    if (AtomicClause(op) || VolatileClause(op) || op.has(Trait::Terminator))
      return false;
    if (isAnyOf<MapInfoOp, MapBoundsOp>(op)) // descriptions have no value to repeat
      return false;
    if (const auto load = op.as<LoadOp>())
      return uses.lookup(load.address()).isSetInPrelude;
    const auto store = op.as<StoreOp>();
    if (!store)
      return op.has(Trait::Pure);
    if (privateAt(store.address()) != store.address())
      return false;
    Uses &variable = uses[store.address()];
    variable.inFirst = variable.isSetInPrelude = true;
    variable.holdsIndex = isIndex(store.value(), loop);
    return true;
  }

  void noteUse(Op user, Value operand, bool inSecond) {
    const Value object = privateAt(operand);
    if (!object || user.is<GepOp>())
      return;
    Uses &variable = uses[object];
    (inSecond ? variable.inSecond : variable.inFirst) = true;
    // Fortran passes the index by reference, and forbids the callee to change it.
    variable.mayChange |= !user.is<LoadOp>() && !(user.is<CallOp>() && variable.holdsIndex);
  }

  LoopNestOp loop;
  ScanOp directive;
  /// What is made inside this op belongs to one thread.
  Op thread;
  llvm::DenseSet<Value> scanned, alwaysAssigned;
  llvm::DenseMap<Value, Uses> uses;
};

} // namespace

std::optional<llvm::SmallVector<Op>> findScanPrelude(LoopNestOp loop, ScanOp directive) {
  return Phases(loop, directive).findPrelude();
}

} // namespace davit
