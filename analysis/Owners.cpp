#include "analysis/Owners.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {
namespace {

Op enclosingTeams(Op op) { return findOutward(op, isAnyOf<TeamsOp>); }

Op makerOf(Value value) { return value.block().region().owner(); }

/// Each team of a GPU runs the whole kernel, and so has its own slots and copied variables.
bool isOnKernelsStack(Value object) {
  const auto target = makerOf(object).as<TargetOp>();
  for (auto [map, argument] : llvm::zip(target.maps(), target.mapsArguments()))
    if (argument == object)
      return isCopied(mapOf(map));
  return target && object.definingOp().is<AllocaOp>();
}

/// A value from which the variable's address may have come.
struct Source {
  Value value;
  /// The construct, or a call on the way to it.
  Op user;
  /// How many pointers must be loaded to get from the value to the variable.
  unsigned loads = 0;
  /// Whether the value may be unrelated, since the search does not tell a record's members apart.
  bool isGuess = false;
};

/// Follows an address back through ops, slots and calls, to the places where it may start.
class Search {
public:
  bool findsTeamsOwn(Source first) {
    for (follow(first); !waiting.empty();)
      trace(waiting.pop_back_val());
    return isSurelyOwn || (mayBeOwn && !mayBeCommon);
  }

private:
  void follow(Source source) {
    const Type type = source.value.type();
    if (!type.is(Type::Pointer) && !type.is(Type::Struct) && !type.is(Type::Array))
      return;
    source.value = objectAt(source.value);
    if (source.value.constant())
      mayBeCommon |= bool(source.value.symbol());
    else if (seen.insert(source.value).second)
      waiting.push_back(source);
  }

  void endAt(Source source, bool isOwn) {
    (isOwn ? mayBeOwn : mayBeCommon) = true;
    // Outside a `teams` op, the slot's function may be one that no league runs.
    isSurelyOwn |= isOwn && !source.isGuess && enclosingTeams(source.user);
  }

  void trace(Source source) {
    const Value value = source.value;
    const Op op = value.definingOp();
    if (enclosingTeams(source.user) != enclosingTeams(makerOf(value)))
      endAt(source, source.user.is<CallOp>() && !source.loads && isOnKernelsStack(value));
    else if (op.is<AllocaOp>())
      traceSlot(source);
    else if (const auto load = op.as<LoadOp>())
      follow({load.address(), source.user, source.loads + 1, true});
    else if (isAnyOf<SelectOp, InsertValueOp, ExtractValueOp>(op))
      op.forEachOperand([&](Value operand) { follow({operand, source.user, source.loads, true}); });
    else if (op || value.block() != value.block().region().entry())
      endAt(source, op.as<CallOp>().callee().symbol().str() == "malloc");
    else if (makerOf(value).is<FuncOp>())
      traceParameter(source);
    else
      traceCopy(source);
  }

  /// A team's own slot may hold a pointer to shared data, so this follows what is stored in it.
  void traceSlot(Source slot) {
    if (!slot.loads)
      return endAt(slot, true);
    makerOf(slot.value).walk([&](Op op) {
      if (const auto store = op.as<StoreOp>(); store && objectAt(store.address()) == slot.value)
        follow({store.value(), slot.user, slot.loads - 1, true});
    });
  }

  /// A reduction's copy owns what it points to, and so does a private one whose recipe frees that.
  void traceCopy(Source copy) {
    const PrivateClause clause(makerOf(copy.value));
    for (auto [name, original, argument] :
         llvm::zip(clause.privateSyms(), clause.privateVars(), clause.privateVarsArguments())) {
      const auto recipe = copy.user.module().lookup(name).as<PrivateOp>();
      if (argument != copy.value || !recipe.dealloc().empty() || !(copy.loads || recipe.byValue()))
        continue;
      if (recipe.firstprivate())
        follow({original, copy.user, copy.loads, copy.isGuess});
      if (copy.loads)
        traceSlot(copy);
      return;
    }
    endAt(copy, true);
  }

  void traceParameter(Source parameter) {
    const Op function = makerOf(parameter.value);
    const auto visit = [&](Op op) {
      const auto call = op.as<CallOp>();
      if (call.callee().symbol() != function.symbol())
        return;
      for (auto [formal, actual] : llvm::zip(parameter.value.block().arguments(), call.arguments()))
        if (formal == parameter.value)
          follow({actual, call, parameter.loads, parameter.isGuess});
    };
    for (const Op op : function.module().ops())
      op.walk(visit);
  }

  llvm::SmallVector<Source> waiting;
  llvm::SmallDenseSet<Value> seen;
  bool isSurelyOwn = false, mayBeOwn = false, mayBeCommon = false;
};

} // namespace

bool isTeamsOwn(Value address, Op user, bool isDescriptor) {
  return Search().findsTeamsOwn({address, user, isDescriptor ? 1U : 0U});
}

} // namespace davit
