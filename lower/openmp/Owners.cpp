#include "lower/openmp/Owners.h"

#include "ir/Queries.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>

namespace davit {
namespace {

Op teamsRound(Op op) {
  while (op && !op.is<TeamsOp>())
    op = op.parent();
  return op;
}

Op makerOf(Value object) { return object.block().region().owner(); }

/// A GPU runs all of a kernel in each team, so there only mapped variables are sure to be common.
bool mayBeOnEachTeamsStack(Value object) {
  if (object.constant())
    return false;
  const auto target = makerOf(object).as<TargetOp>();
  for (auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
    if (argument == object)
      return isCopied(mapOf(map));
  return bool(target);
}

bool mentions(Constant constant, Symbol name) {
  if (constant.kind() != Constant::Aggregate)
    return constant.symbol() == name;
  return llvm::any_of(llvm::seq(constant.size()),
                      [&](uint64_t index) { return mentions(constant.element(index), name); });
}

/// Nothing if other files may call the function, or its address is taken.
std::optional<llvm::SmallVector<CallOp>> findAllCalls(FuncOp function) {
  if (function.linkage() != Linkage::Internal && function.linkage() != Linkage::Private)
    return std::nullopt;
  llvm::SmallVector<CallOp> calls;
  size_t uses = 0;
  const auto count = [&](Constant constant) {
    uses += size_t(constant && mentions(constant, function.name()));
  };
  const auto visit = [&](Op op) {
    op.forEachOperand([&](Value operand) { count(operand.constant()); });
    if (op.as<CallOp>().callee().symbol() == function.name())
      calls.push_back(op.as<CallOp>());
  };
  for (const Op op : function.module().ops()) {
    op.walk(visit);
    count(op.as<GlobalOp>().value());
  }
  return uses == calls.size() ? std::optional(std::move(calls)) : std::nullopt;
}

/// Nothing if the variable comes from a caller.
std::optional<Owner> ownerInFunction(Value object, Op user) {
  if (object.constant() || teamsRound(user) != teamsRound(makerOf(object)))
    return Owner::League;
  if (const Op definition = object.definingOp())
    return definition.is<AllocaOp>() ? Owner::Team : Owner::Unknown;
  if (object.block() != object.block().region().entry())
    return Owner::Unknown;
  return makerOf(object).is<FuncOp>() ? std::nullopt : std::optional(Owner::Team);
}

} // namespace

Owner ownerOf(Value address, Op user) {
  std::optional<Owner> common = ownerInFunction(objectAt(address), user);
  if (common)
    return *common;
  llvm::SmallDenseSet<Value> seen{objectAt(address)};
  for (llvm::SmallVector<Value> parameters{objectAt(address)}; !parameters.empty();) {
    const Value parameter = parameters.pop_back_val();
    const auto calls = findAllCalls(makerOf(parameter).as<FuncOp>());
    if (!calls)
      return Owner::Unknown;
    for (const CallOp call : *calls) {
      for (auto [formal, actual] : llvm::zip(parameter.block().arguments(), call.arguments())) {
        if (formal != parameter)
          continue;
        const Value object = objectAt(actual);
        const std::optional<Owner> owner = ownerInFunction(object, call);
        if (!owner && seen.insert(object).second)
          parameters.push_back(object);
        if (owner && (common.value_or(*owner) != owner || mayBeOnEachTeamsStack(object)))
          return Owner::Unknown;
        common = owner ? owner : common;
      }
    }
  }
  return common.value_or(Owner::Team);
}

} // namespace davit
