#include "analysis/LaunchBounds.h"

#include "analysis/Constructs.h"
#include "analysis/SpreadLoops.h"
#include "ir/Queries.h"

#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

/// Longer chains of ops are left to the device, which keeps the search shallow.
constexpr unsigned maxDepth = 32;

/// The one construct that stands directly in the op's body, if no other code there could start one.
Op soleConstructIn(Op op, const EffectAnalysis &effects) {
  Op sole;
  for (const Block block : op.region(0).reachableBlocks())
    for (const Op inner : block.ops()) {
      const bool hidesOpenMP = isAnyOf<CallOp, HostOp>(inner) &&
                               effects.of(inner).may({Effect::RunsConstruct, Effect::CallsRuntime});
      if (hidesOpenMP || (sole && inner.regionCount() != 0))
        return {};
      if (inner.regionCount() != 0)
        sole = inner;
    }
  return sole;
}

/// Whether the host can safely run the op even if the region would not have reached it.
bool isHarmless(Op op) {
  if (isAnyOf<SDivOp, UDivOp, SRemOp, URemOp>(op))
    return op.get<Value>(1).integer().value_or(0) > 0;
  return op.has(Trait::Pure);
}

/// Which of the region's variables the host may read.
enum class Reads {
  /// Copies that the region never changes: the device sees the same values.
  UnchangedCopies,
  /// Those, and integers at fixed places in mapped variables that the region never changes.
  UnchangedVariables,
  /// Any that is mapped, and temporaries. OpenMP has the host evaluate the clauses of `teams`.
  Mapped,
};

/// The address at which the op writes a value or a copy; null if it does neither.
Value destinationOf(Op op) {
  return bulkSource(op) ? bulkDestination(op) : op.as<StoreOp>().address();
}

class Evaluator {
public:
  Evaluator(TargetOp target, const AddressUses &uses) {
    passed.insert_range(target.valuesArguments());
    for (const auto [handle, argument] : llvm::zip(target.maps(), target.mapsArguments())) {
      const MapInfoOp map = mapOf(handle);
      if (map.pointerAddress())
        continue;
      mapped.insert(argument);
      if (!map.bounds().empty() || uses.of(argument) != AddressUse::Read)
        continue;
      if (map.byCopy())
        unchangedCopies.insert(argument);
      // A target task may run after others that change the variable.
      else if (has(map.mapType(), MapType::To) && !NowaitClause(target) && !DependClause(target))
        unchangedVariables.insert(argument);
    }
    findTemporaries(target);
  }

  /// Whether the host can evaluate all the values; if so, notes the ops that it needs.
  bool accept(llvm::ArrayRef<Value> values, Reads reads) {
    const size_t before = ops.size();
    if (llvm::all_of(values, [&](Value value) { return value && collect(value, reads, 0); }))
      return true;
    while (ops.size() > before)
      ops.pop_back();
    return false;
  }

  Value ifKnown(Value value, Reads reads) { return accept(value, reads) ? value : Value(); }
  llvm::SmallVector<Op> takeOps() { return ops.takeVector(); }

private:
  // Front ends copy a descriptor to a temporary slot before they read a bound from it.
  void findTemporaries(TargetOp target) {
    for (const Op op : target.body().entry().ops())
      if (const Value slot = objectAt(destinationOf(op)); slot.definingOp().is<AllocaOp>())
        temporaries.try_emplace(slot, op);
    target.walk([&](Op op) {
      if (isAnyOf<LoadOp, GepOp>(op))
        return;
      if (const Value destination = destinationOf(op)) {
        if (temporaries.lookup(objectAt(destination)) != op)
          temporaries.erase(objectAt(destination));
        temporaries.erase(objectAt(op.as<StoreOp>().value()));
        return;
      }
      op.forEachOperand([&](Value operand) { temporaries.erase(objectAt(operand)); });
    });
  }

  bool collect(Value value, Reads reads, unsigned depth) {
    if (value.constant())
      return !value.symbol();
    if (const Op op = value.definingOp())
      return collect(op, reads, depth);
    return passed.contains(value) || (reads == Reads::Mapped && mapped.contains(value));
  }

  bool collect(Op op, Reads reads, unsigned depth) {
    if (ops.contains(op))
      return true;
    const LoadOp load = op.as<LoadOp>();
    const bool isOfTemporary =
        reads == Reads::Mapped && (temporaries.contains(op.result()) || destinationOf(op));
    if (load && unchangedCopies.contains(load.address()))
      return ops.insert(op);
    if (load && reads == Reads::UnchangedVariables)
      return load.type().is(Type::Integer) && collectFixedPlace(load.address(), depth) &&
             ops.insert(op);
    if (depth >= maxDepth || !(load || isOfTemporary || isHarmless(op)))
      return false;

    const Value source = load ? load.address() : bulkSource(op);
    bool known = !source || collectContents(source, reads, depth + 1);
    op.forEachOperand([&](Value operand) { known = known && collect(operand, reads, depth + 1); });
    if (known)
      ops.insert(op);
    return known;
  }

  bool collectFixedPlace(Value address, unsigned depth) {
    const auto step = address.definingOp().as<GepOp>();
    if (!step)
      return unchangedVariables.contains(address);
    const auto varies = [&](Value operand) { return operand != step.base() && !operand.integer(); };
    if (depth >= maxDepth || anyOperand(step, varies) || !collectFixedPlace(step.base(), depth + 1))
      return false;
    ops.insert(step);
    return true;
  }

  bool collectContents(Value address, Reads reads, unsigned depth) {
    const Value object = objectAt(address);
    // Unoptimized code keeps the address of a mapped variable in a slot.
    const Value holder = object.definingOp().as<LoadOp>().address();
    if (const auto store = temporaries.lookup(holder).as<StoreOp>();
        store && store.address() == holder && depth < maxDepth)
      return collectContents(store.value(), reads, depth + 1);
    const Op writer = temporaries.lookup(object);
    return reads == Reads::Mapped &&
           (writer ? collect(writer, reads, depth) : mapped.contains(object));
  }

  llvm::DenseSet<Value> passed, mapped, unchangedCopies, unchangedVariables;
  /// The region's slots that are written once and then only read, each with the op that writes it.
  llvm::DenseMap<Value, Op> temporaries;
  llvm::SetVector<Op, llvm::SmallVector<Op>> ops;
};

/// Whether making or combining the op's copies takes more than a few instructions.
bool hasCostlyCopies(Op op) {
  const auto isCostly = [&](Symbol name) {
    const auto recipe = op.module().lookup(name).as<PrivateOp>();
    const bool isAggregate = recipe.type().is(Type::Array) || recipe.type().is(Type::Struct);
    return !recipe.init().empty() || (recipe.firstprivate() && isAggregate);
  };
  return ReductionClause(op) || AllocateClause(op) ||
         llvm::any_of(PrivateClause(op).privateSyms(), isCostly) ||
         llvm::any_of(LastprivateClause(op).lastprivateSyms(), isCostly);
}

/// Follows a chain of sole constructs from `teams` down to a loop that the teams share.
void findLoop(ModuleAnalysis &analysis, TargetOp target, Evaluator &evaluator,
              LaunchBounds &bounds) {
  const EffectAnalysis &effects = analysis.effects();
  Op op = bounds.teams, shared;
  bool isCheap = !hasCostlyCopies(target);
  for (; op && !op.is<LoopNestOp>(); op = soleConstructIn(op, effects)) {
    shared = sharesAmongTeams(op) ? op : shared;
    isCheap &= !hasCostlyCopies(op);
  }
  if (!op || !shared)
    return;
  llvm::SmallVector<Value> operands;
  op.forEachOperand([&](Value operand) { operands.push_back(operand); });
  if (!evaluator.accept(operands, Reads::UnchangedCopies))
    return;
  bounds.loop = op.as<LoopNestOp>();
  bounds.threadsShareLoop = wrapsWsloop(shared) || planSpread(analysis, shared);
  bounds.teamsAreCheap = isCheap;
  bounds.teamChunk =
      evaluator.ifKnown(DistScheduleClause(shared).distChunk(), Reads::UnchangedCopies);
  bounds.threadChunk =
      evaluator.ifKnown(ScheduleClause(wrappedBy(shared)).chunk(), Reads::UnchangedCopies);
}

/// Adds the regions that stand in the op's team-level code. False if that code may start others.
bool collectRegions(ModuleAnalysis &analysis, Op owner, LaunchBounds &bounds) {
  const auto hidesRegions = [&](Op op) {
    if (op.is<ParallelOp>() && op.as<ParallelOp>().numThreads())
      bounds.numThreads.push_back(op.as<ParallelOp>().numThreads());
    else if (op.is<ParallelOp>() || planSpread(analysis, op))
      bounds.hasDefaultRegion = true;
    else if (isAnyOf<CallOp, HostOp>(op))
      return bool(analysis.effects().of(op).shows(foreignCode | Effect::RunsConstruct));
    else
      return !collectRegions(analysis, op, bounds);
    return false;
  };
  for (unsigned i = 0; i < owner.regionCount(); ++i)
    if (findInside(owner.region(i), hidesRegions))
      return false;
  return true;
}

void findThreads(ModuleAnalysis &analysis, TargetOp target, LaunchBounds &bounds) {
  bounds.hasOtherThreads = !collectRegions(analysis, target, bounds);
  if (!bounds.hasOtherThreads && !bounds.numThreads.empty()) {
    Evaluator evaluator(target, analysis.addressUses());
    bounds.hasOtherThreads = !evaluator.accept(bounds.numThreads, Reads::UnchangedVariables);
    bounds.threadOps = evaluator.takeOps();
  }
  if (bounds.hasOtherThreads)
    bounds.numThreads.clear();
}

} // namespace

TeamsOp teamsIn(TargetOp target) {
  return findInside(target.body(), isAnyOf<TeamsOp>).as<TeamsOp>();
}

LaunchBounds findLaunchBounds(ModuleAnalysis &analysis, TargetOp target) {
  LaunchBounds bounds{.teams = teamsIn(target)};
  findThreads(analysis, target, bounds);
  if (!bounds.teams)
    return bounds;

  // The stricter rule goes first, because an op that was accepted once is not examined again.
  Evaluator evaluator(target, analysis.addressUses());
  findLoop(analysis, target, evaluator, bounds);
  bounds.numTeams = evaluator.ifKnown(bounds.teams.numTeams(), Reads::Mapped);
  bounds.threadLimit = evaluator.ifKnown(bounds.teams.threadLimit(), Reads::Mapped);
  bounds.condition = evaluator.ifKnown(bounds.teams.ifExpr(), Reads::Mapped);
  bounds.ops = evaluator.takeOps();
  return bounds;
}

} // namespace davit
