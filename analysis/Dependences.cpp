#include "analysis/Dependences.h"

#include "analysis/Constructs.h"

#include <llvm/ADT/SetVector.h>

#include <map>

namespace davit {
namespace {

/// Gives the same number to values that are computed in the same way. Unoptimized code loads an
/// index or a descriptor anew for each access.
class Spellings {
public:
  void note(Op op) {
    if (!op.result() || !(op.has(Trait::Pure) || op.is<LoadOp>()))
      return;
    std::vector<size_t> operands;
    op.forEachOperand([&](Value operand) { operands.push_back(of(operand)); });
    const size_t fresh = of(op.result());
    numbers[op.result()] = known.try_emplace({op.mnemonic(), operands}, fresh).first->second;
  }

  size_t of(Value value) { return numbers.try_emplace(value, numbers.size()).first->second; }

private:
  llvm::DenseMap<Value, size_t> numbers;
  std::map<std::pair<llvm::StringRef, std::vector<size_t>>, size_t> known;
};

struct Accesses {
  llvm::SmallDenseSet<size_t, 2> addresses;
  bool anyWrites = false;

  /// Returns whether the accesses may now conflict.
  bool add(size_t address, bool writes) {
    addresses.insert(address);
    anyWrites |= writes;
    return anyWrites && addresses.size() > 1;
  }
};

/// Whether the object is a variable of its own, and so overlaps no other such object.
bool isVariable(Value object) {
  if (object.constant() || object.definingOp())
    return object.constant() || object.definingOp().is<AllocaOp>();
  const Op owner = object.block().region().owner();
  const auto target = owner.as<TargetOp>();
  for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments()))
    if (const MapInfoOp map = mapOf(handle); argument == object)
      return map.byCopy() || (!map.pointerAddress() && isVariable(objectAt(map.variable())));
  return llvm::is_contained(PrivateClause(owner).privateVarsArguments(), object) ||
         llvm::is_contained(ReductionClause(owner).reductionVarsArguments(), object);
}

bool isInCycle(Block start) {
  llvm::SmallSetVector<Block, 8> reached;
  const auto follow = [&](Block block) {
    block.back().forEachSuccessor([&](Block next) { reached.insert(next); });
  };
  follow(start);
  for (size_t i = 0; i < reached.size(); ++i)
    follow(reached[i]);
  return reached.contains(start);
}

bool mayRunAgain(Op op) {
  for (; !isAnyOf<TargetOp, FuncOp>(op) && op.block(); op = op.parent())
    if (op.parent().is<LoopNestOp>() || isInCycle(op.block()))
      return true;
  return false;
}

/// Whether a path through the body uses the variable before it has replaced all of it.
bool usesOldValue(Block body, Value variable, Type type) {
  const auto uses = [&](Op op) {
    return anyOperand(op, [&](Value operand) { return operand == variable; });
  };
  const auto replaces = [&](Op op) {
    const auto store = op.as<StoreOp>();
    return store ? store.address() == variable && store.value().type() == type
                 : bulkDestination(op) == variable && type.is(Type::Struct);
  };
  llvm::SmallSetVector<Block, 8> reached;
  reached.insert(body);
  for (size_t i = 0; i < reached.size(); ++i) {
    Op op = reached[i].front();
    while (op && !anyOpIn(op, uses))
      op = op.next();
    if (op && !replaces(op))
      return true;
    if (!op)
      reached[i].back().forEachSuccessor([&](Block next) { reached.insert(next); });
  }
  return false;
}

} // namespace

bool mayKeepAcrossRuns(LoopNestOp nest, Value variable, Type type) {
  return mayRunAgain(nest) && usesOldValue(nest.body().entry(), variable, type);
}

bool mayCarryDependence(ModuleAnalysis &analysis, LoopNestOp nest) {
  const auto isPrivate = [&](Value object) {
    if (const auto slot = object.definingOp().as<AllocaOp>())
      return !slot.count() && !slot.type().is(Type::Array);
    return !object.definingOp() && object.block() &&
           object.block().region().owner().has(Trait::LoopWrapper);
  };
  const auto isCommonAddress = [&](Value value) {
    return value.type().is(Type::Pointer) && !isPrivate(objectAt(value));
  };
  Spellings spellings;
  llvm::DenseMap<size_t, Accesses> objects;
  Accesses all;
  bool followsPointer = false;
  return anyOpIn(nest, [&](Op op) {
    spellings.note(op);
    if (const auto call = op.as<CallOp>())
      return llvm::any_of(call.arguments(), isCommonAddress) &&
             analysis.effects().of(op).may(Effect::Writes);
    const Value written = op.is<StoreOp>() ? op.as<StoreOp>().address() : bulkDestination(op);
    const Value read = op.is<LoadOp>() ? op.as<LoadOp>().address() : bulkSource(op);
    return llvm::any_of(std::array{written, read}, [&](Value address) {
      if (!address || !isCommonAddress(address))
        return false;
      const Value object = objectAt(address);
      const size_t spelling = spellings.of(address);
      const bool conflictsWithAny = all.add(spelling, address == written);
      followsPointer |= !isVariable(object);
      return objects[spellings.of(object)].add(spelling, address == written) ||
             (followsPointer && conflictsWithAny);
    });
  });
}

} // namespace davit
