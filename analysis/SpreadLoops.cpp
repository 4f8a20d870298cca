#include "analysis/SpreadLoops.h"

#include "analysis/Constructs.h"
#include "analysis/Dependences.h"
#include "analysis/Owners.h"
#include "analysis/Reductions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

constexpr llvm::StringLiteral writesTeamVariable =
    "its iterations may write a variable of the team that is used outside the loop";

bool isWithin(Op inner, Op outer) {
  return bool(findOutward(inner, [&](Op op) { return op == outer; }));
}

bool isOnlyPrivatized(Op op, Value variable) {
  const PrivateClause clause(op);
  unsigned uses = 0;
  op.forEachOperand([&](Value operand) { uses += operand == variable; });
  for (const auto [name, operand] : llvm::zip(clause.privateSyms(), clause.privateVars())) {
    const auto recipe = op.module().lookup(name).as<PrivateOp>();
    uses -= operand == variable && !recipe.firstprivate() && recipe.init().empty();
  }
  return uses == 0;
}

/// Whether the program can know that neighbouring iterations run in the same team.
bool keepsNeighboursTogether(Op distribute) {
  Value count = findOutward(distribute, isAnyOf<TeamsOp>).as<TeamsOp>().numTeams();
  const auto target = findOutward(distribute, isAnyOf<TargetOp>).as<TargetOp>();
  for (const auto [value, argument] : llvm::zip(target.values(), target.valuesArguments()))
    count = count == argument ? value : count;
  return count.integer() == 1 || DistScheduleClause(distribute).distChunk();
}

class Planner {
public:
  Planner(ModuleAnalysis &analysed, Op wrapper) : analysis(analysed), top(wrapper), nest(wrapper) {
    while (nest.has(Trait::LoopWrapper))
      nest = wrappedBy(nest);
  }

  Spread run() {
    plan.hindrance = checkBody();
    for (Op op = top; op != nest && plan; op = wrappedBy(op))
      plan.hindrance = checkClauses(op);
    if (plan)
      plan.hindrance = findVariables();
    if (plan && !written.empty())
      plan.hindrance = checkUsesOutside();
    return plan;
  }

private:
  llvm::StringRef checkBody() const {
    const EffectAnalysis &effects = analysis.effects();
    const EffectSummary &inside = effects.inside(top);
    if (!nest.parent().is<SimdOp>())
      return inside.shows(Effect::CallsUnknown)
                 ? "it calls code that Davit cannot see, which may have a parallel region"
                 : "";
    const auto mayOrder = [&](Op op) {
      const Op callee = op.is<CallOp>() ? calleeOf(op.as<CallOp>()) : Op();
      return isAnyOf<OrderedOp, ScanOp>(op) ||
             (callee && effects.inside(callee).shows(Effect::RunsConstruct) &&
              effects.inside(callee).shows(Effect::Synchronizes));
    };
    if (anyOpIn(nest, mayOrder))
      return "its iterations may have to keep their order";
    // Lanes run each statement together, which a program may rely on. Threads do not.
    if (!OrderClause(top) && !OrderClause(nest.parent()) && keepsNeighboursTogether(top) &&
        mayCarryDependence(analysis, nest.as<LoopNestOp>()))
      return "a statement may depend on an earlier one in another iteration; if none does, add "
             "'order(concurrent)'";
    return "";
  }

  llvm::StringRef checkClauses(Op wrapper) const {
    if (SafelenClause(wrapper))
      return "'safelen' limits how many iterations may run at once";
    const ReductionClause clause(wrapper);
    for (const auto [name, variable] : llvm::zip(clause.reductionSyms(), clause.reductionVars())) {
      const auto recipe = analysis.module.lookup(name).as<DeclareReductionOp>();
      if (startsFromOriginal(analysis, recipe))
        return "its reduction starts from the original variable";
      if (recipe.byRef() && !isTeamsOwn(variable, wrapper, isDescriptor(analysis, recipe)))
        return "each of its threads would take the device's lock for a reduction by reference";
    }
    return "";
  }

  /// Sorts the team's variables that the iterations may write.
  llvm::StringRef findVariables() {
    const AddressUses uses(nest);
    llvm::SmallSetVector<Value, 8> objects;
    for (const Value value : valuesFromOutside(nest))
      objects.insert(objectAt(value));
    for (const Value object : objects) {
      const AddressUseSet use = uses.of(object);
      if (!use.hasAny(AddressUse::Atomic) && !addVariable(object, use))
        return writesTeamVariable;
    }
    return "";
  }

  bool addVariable(Value object, AddressUseSet use) {
    const bool mayWrite = use.hasAny({AddressUse::Written, AddressUse::Escapes});
    const auto addScratch = [&](Type type, bool isSet) {
      if (mayWrite) {
        written[object] = plan.scratch.size();
        plan.scratch.push_back({object, type, isSet});
        if (!use.hasAny(AddressUse::Written) && (type.is(Type::Array) || type.is(Type::Struct)))
          canStayShared.insert(object);
      }
      return true;
    };
    if (const auto slot = object.definingOp().as<AllocaOp>()) {
      if (slot.count() && slot.count().integer() != 1)
        return !mayWrite;
      return addScratch(slot.type(), false);
    }
    const Op owner =
        object.definingOp() || !object.block() ? Op() : object.block().region().owner();
    if (!isAnyOf<TargetOp, TeamsOp>(owner))
      return true;

    const auto target = owner.as<TargetOp>();
    for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments()))
      if (const MapInfoOp map = mapOf(handle); argument == object && map.byCopy())
        return !map.bounds().empty() || map.pointerAddress() || addScratch(map.type(), true);
    const PrivateClause privates(owner);
    for (const auto [name, copy] :
         llvm::zip(privates.privateSyms(), privates.privateVarsArguments()))
      if (const auto recipe = analysis.module.lookup(name).as<PrivateOp>(); copy == object) {
        if (recipe.init().empty() && !recipe.byValue())
          return addScratch(recipe.type(), recipe.firstprivate());
        // The data lies behind a pointer, where the analysis does not see a write.
        return recipe.firstprivate() && !mayWrite;
      }
    const ReductionClause sums(owner);
    for (const auto [name, copy] : llvm::zip(sums.reductionSyms(), sums.reductionVarsArguments()))
      if (copy == object)
        return addSum(object, analysis.module.lookup(name).as<DeclareReductionOp>(), use);
    return true;
  }

  bool addSum(Value copy, DeclareReductionOp recipe, AddressUseSet use) {
    if (recipe.byRef() || use.hasAny(AddressUse::Escapes))
      return false;
    if (!use.hasAny(AddressUse::Written))
      return true;
    written[copy] = std::nullopt;
    plan.sums.push_back({copy, recipe});
    return !startsFromOriginal(analysis, recipe);
  }

  /// The threads' copies end with the loop, so no later code may read what the loop has written.
  llvm::StringRef checkUsesOutside() {
    llvm::DenseSet<Op> earlier;
    const Op root = findOutward(top, isAnyOf<TargetOp, FuncOp>);
    for (Op outer = top; outer != root; outer = outer.parent()) {
      const Block entry = outer.block().region().entry();
      for (Op op = entry.front(); op && op != outer; op = op.next())
        earlier.insert(op);
    }
    llvm::SmallDenseSet<Value> used;
    llvm::SmallDenseMap<Value, Op> lastStores;
    const auto noteUse = [&](Op op, Value variable, Spread::Scratch &scratch) {
      const Op store = lastStores.lookup(variable);
      if (op.is<StoreOp>() && op.as<StoreOp>().value() != variable) {
        scratch.isSet = true;
        lastStores[variable] = op.as<StoreOp>().value().type() == scratch.type ? op : Op();
      } else if (op.is<LoadOp>() && earlier.contains(op)) {
        scratch.isSet = true;
      } else if (!op.is<LoadOp>() || !store || store.block() != op.block()) {
        used.insert(variable);
      }
    };
    root.walk([&](Op op) {
      if (op.regionCount() != 0) // this may be the loop, which makes those stores stale
        lastStores.clear();
      op.forEachOperand([&](Value operand) {
        const auto found = written.find(operand);
        if (found == written.end() || isWithin(op, nest) || isOnlyPrivatized(op, operand))
          return;
        if (found->second)
          noteUse(op, operand, plan.scratch[*found->second]);
        else
          used.insert(operand);
      });
    });
    for (const Spread::Scratch &scratch : plan.scratch)
      if (mayKeepAcrossRuns(nest.as<LoopNestOp>(), scratch.address, scratch.type))
        used.insert(scratch.address);
    llvm::erase_if(plan.scratch, [&](const Spread::Scratch &scratch) {
      return canStayShared.contains(scratch.address) && used.erase(scratch.address);
    });
    return used.empty() ? "" : llvm::StringRef(writesTeamVariable);
  }

  ModuleAnalysis &analysis;
  Op top, nest;
  Spread plan{.isConcurrent = true};
  /// The place of each in `plan.scratch`; none for a sum.
  llvm::SmallDenseMap<Value, std::optional<size_t>> written;
  /// Arrays and records that no iteration is seen to write. Other code uses them as the team's
  /// data.
  llvm::SmallDenseSet<Value> canStayShared;
};

} // namespace

bool sharesAmongTeams(Op op) {
  const Binding binding = op.as<LoopOp>().bind();
  return op.is<DistributeOp>() || binding == Binding::Teams ||
         (op.is<LoopOp>() && binding == Binding::None && enclosingConstruct(op).is<TeamsOp>());
}

Spread planSpread(ModuleAnalysis &analysis, Op op) {
  if (!sharesAmongTeams(op) || wrapsWsloop(op) ||
      !(op.is<LoopOp>() || OrderClause(op) || wrappedBy(op).is<SimdOp>()))
    return {};
  // A parallel region in the loop makes better use of the threads.
  return analysis.effects().inside(op).shows(Effect::Forks) ? Spread()
                                                            : Planner(analysis, op).run();
}

llvm::SmallVector<Value> valuesFromOutside(Op op) {
  llvm::DenseSet<Block> inside;
  op.walk([&](Op inner) {
    if (inner != op)
      inside.insert(inner.block());
  });
  llvm::SetVector<Value, llvm::SmallVector<Value>> values;
  op.walk([&](Op inner) {
    inner.forEachOperand([&](Value operand) {
      if (operand.block() && !inside.contains(operand.block()))
        values.insert(operand);
    });
  });
  return values.takeVector();
}

} // namespace davit
