#include "lower/openmp/Team.h"

#include "analysis/Constructs.h"
#include "lower/core/InstructionEffects.h"
#include "lower/openmp/Barrier.h"
#include "lower/openmp/Cancellation.h"

#include <llvm/IR/InstIterator.h>

namespace davit {
namespace {

constexpr uint64_t cacheLine = 64;
// LLVM's time grows with the square of a phi's incoming edges.
constexpr unsigned mostExitsWithPhis = 128;

/// Whether any task of the module has `detach`.
struct Events {
  explicit Events(ModuleLowering &module)
      : exist(llvm::any_of(module.analysis.constructs(),
                           [](Op op) { return bool(DetachClause(op)); })) {}
  bool exist;
};

bool isInCancellableTeam(FunctionLowering &fn) {
  return around(fn).team && around(fn).team->cancellation;
}

/// A thread that leaves one of the first `constructs` enclosing constructs stops at `stop` first.
struct Detour {
  Surroundings::Cancellable stop;
  size_t constructs = 0;
};

/// Holds the number, from 1, of the enclosing construct that a stopped thread has yet to leave.
struct Leaving {
  explicit Leaving(FunctionLowering &fn) : slot(fn.slot(fn.b.getInt32Ty(), "leaving")) {
    llvm::IRBuilder<>(fn.entry()->getTerminator()).CreateStore(fn.b.getInt32(0), slot);
  }
  llvm::AllocaInst *slot;
};

/// Leaves the enclosing construct of that number, where the outermost is 0.
void leaveIf(FunctionLowering &fn, llvm::Value *condition, size_t construct) {
  const Detour detour = fn.part<Detour>();
  const bool stops = construct < detour.constructs;
  const Surroundings::Cancellable goal = stops ? detour.stop : around(fn).enclosing[construct];
  fn.emitIf(condition, [&] {
    for (size_t i = around(fn).cleanups.size(); i > goal.cleanups; --i)
      std::function(around(fn).cleanups[i - 1])(); // a copy: recipes may push cleanups of their own
    if (stops)
      fn.b.CreateStore(fn.b.getInt32(construct + 1), fn.part<Leaving>().slot);
    fn.b.CreateBr(goal.cancelled);
  });
}

/// Whether no other thread or task can have an address on this thread's stack: the code emitted so
/// far only loads from and stores to its slots and private copies.
bool keepsStackToItself(FunctionLowering &fn) {
  // The copies of `parallel` itself are made later, so what they own cannot be seen here.
  const ParallelOp parallel = around(fn).team->op;
  const auto isFlat = [&](Symbol name) {
    const auto recipe = fn.module.ir.lookup(name).as<PrivateOp>();
    return !recipe.byValue() && recipe.init().empty() && recipe.copy().empty() &&
           recipe.dealloc().empty();
  };
  const auto staysPrivate = [&](llvm::Value &value) {
    const bool isOwn = (llvm::isa<llvm::AllocaInst>(value) && !around(fn).team->shares(&value)) ||
                       around(fn).privateCopies.contains(&value);
    return !isOwn || isOnlyAccessed(&value);
  };
  return !ReductionClause(parallel) && llvm::all_of(parallel.privateSyms(), isFlat) &&
         llvm::all_of(fn.function->args(), staysPrivate) &&
         llvm::all_of(llvm::instructions(*fn.function), staysPrivate);
}

/// Whether the barrier that ends the parallel region can replace the op's own. A thread's stack
/// is gone by the time of that barrier, so no task or other thread may still need it.
bool endsParallelRegion(FunctionLowering &fn, Op construct) {
  const Op op = topOfComposite(construct), parallel = op.parent();
  if (!parallel.is<ParallelOp>() || !op.next().is<YieldOp>() ||
      op.block() != parallel.region(0).entry())
    return false;
  // An address reaches another thread only in a task, or through some synchronization. Of a
  // loop's recipes only barriers count: the atomics that combine a reduction pass no address.
  const EffectAnalysis &effects = fn.module.analysis.effects();
  const Op nest = nestOf(construct);
  bool mayPublishStack =
      effects.inside(parallel).shows(foreignCode | Effect::MakesTasks) ||
      effects.inside(construct).shows(Effect::NeedsTeam) ||
      PrivateClause(construct).privateBarrier() ||
      (nest ? effects.of(nest) : effects.inside(construct)).may(Effect::Synchronizes);
  for (Op earlier = op.previous(); earlier && !mayPublishStack; earlier = earlier.previous())
    mayPublishStack = bool(effects.of(earlier).may(Effect::Synchronizes));
  return !mayPublishStack || (around(fn).team && keepsStackToItself(fn));
}

/// Lets the addresses of the construct's copies escape, so that they are not turned into phis.
void keepReductionsInMemory(FunctionLowering &fn, Op construct) {
  for (const Value copy : ReductionClause(construct).reductionVarsArguments())
    if (auto *slot = llvm::dyn_cast<llvm::AllocaInst>(fn.value(copy)))
      fn.b.CreateStore(slot, fn.slot(slot->getType()), /*isVolatile=*/true);
}

/// The runtime's numbers, which the IR's kinds have too.
enum RuntimeCancelKind : uint8_t {
#define OMP_CANCEL_KIND(Enum, Name, Directive, Number) Enum = (Number),
#include <llvm/Frontend/OpenMP/OMPKinds.def>
};
static_assert(int(CancelKind::Loop) == OMP_CANCEL_KIND_for &&
              int(CancelKind::Sections) == OMP_CANCEL_KIND_sections &&
              int(CancelKind::Taskgroup) == OMP_CANCEL_KIND_taskgroup);

/// `requested` is null for a cancellation point. A `cancel` whose `if` is false acts as one too.
void emitCancellation(FunctionLowering &fn, Op op, CancelKind kind, llvm::Value *requested) {
  if (!isCancelledBy(around(fn).innermost(), kind))
    return fn.error(op, "'" + op.mnemonic() + "' must stand directly in the construct it cancels");
  const size_t construct = around(fn).enclosing.size() - 1;
  if (kind == CancelKind::Parallel) {
    if (around(fn).team->cancellation)
      leaveIf(fn, isTeamCancelled(fn, requested), construct);
    return;
  }
  const auto ask = [&](RuntimeFunction function) {
    llvm::Value *answer = callRuntimeAt(fn, op, function, fn.b.getInt32(unsigned(kind)));
    leaveIf(fn, fn.b.CreateIsNotNull(answer), construct);
  };
  if (requested)
    fn.emitIf(requested, [&] { ask("__kmpc_cancel"); }, [&] { ask("__kmpc_cancellationpoint"); });
  else
    ask("__kmpc_cancellationpoint");
}

} // namespace

Team::Team(FunctionLowering &body, ParallelOp parallel, llvm::BasicBlock *forking)
    : op(parallel), isSelfContained(!body.module.analysis.effects().inside(parallel).may(
                        {Effect::MakesTasks, Effect::Forks, Effect::Offloads})),
      fn(body), hasTaskgroups(!isSelfContained && body.module.part<Events>().exist),
      forkEntry(forking) {}

llvm::Value *Team::sharedCounters(uint64_t count) {
  llvm::IRBuilder<> fork(forkEntry->getTerminator());
  llvm::AllocaInst *slot =
      fork.CreateAlloca(llvm::ArrayType::get(fork.getInt8Ty(), count * cacheLine));
  slot->setAlignment(llvm::Align(cacheLine));
  for (uint64_t i = 0; i < count; ++i)
    fork.CreateStore(fork.getInt64(0), counterAt(fork, slot, fork.getInt64(i)));
  slots.insert(slot);
  return slot;
}

llvm::Value *counterAt(llvm::IRBuilderBase &b, llvm::Value *first, llvm::Value *index) {
  return b.CreateInBoundsGEP(llvm::ArrayType::get(b.getInt8Ty(), cacheLine), first, index);
}

void Team::emitBody() {
  const auto body = [&] {
    if (hasTaskgroups)
      callRuntimeAt(fn, op, "__kmpc_taskgroup");
    emitCancellable(fn, op, [&] { fn.lowerRegion(op.body()); });
    if (hasTaskgroups)
      callRuntimeAt(fn, op, "__kmpc_end_taskgroup");
  };
  assert(!around(fn).team && "each parallel region has a function of its own");
  around(fn).team = this;
  if (fn.module.analysis.effects().inside(op).shows(Effect::CancelsTeam))
    emitCancellableTeam(fn, body);
  else
    body();
  if (!isSelfContained)
    renewLoneQueue(fn, callerAt(fn, op, Purpose::ImplicitBarrier));
  around(fn).team = nullptr;
}

void Team::awaitEvents(Op construct) const {
  if (!hasTaskgroups)
    return;
  // Only the innermost taskgroup can end.
  for (Op outer = construct; outer && outer != op; outer = outer.parent())
    if (outer.is<TaskgroupOp>() ||
        ReductionClause(outer).reductionModifier() == ReductionModifier::Task)
      return;
  callRuntimeAt(fn, construct, "__kmpc_end_taskgroup");
  callRuntimeAt(fn, construct, "__kmpc_taskgroup");
}

void emitBarrier(FunctionLowering &fn, Op op, Purpose purpose) {
  if (around(fn).team)
    around(fn).team->awaitEvents(op);
  const Caller caller = callerAt(fn, op, purpose);
  if (isInCancellableTeam(fn))
    return leaveIf(fn, meetTeam(fn, caller), 0);
  platformOf(fn).prepareBarrier(fn, caller);
  callRuntimeAt(fn, caller, "__kmpc_barrier")->setConvergent();
}

void emitClosingBarrier(FunctionLowering &fn, Op op, Purpose purpose, bool cancelled) {
  if (fn.take<NowaitClause>(op) || (!cancelled && endsParallelRegion(fn, op)))
    return;
  if (cancelled) { // a barrier clears the request, except in a team of one
    const Worker thread = platformOf(fn).worker(fn, Level::Team);
    fn.emitIf(fn.b.CreateICmpEQ(thread.count, fn.b.getInt64(1)), [&] {
      platformOf(fn).prepareBarrier(fn, callerAt(fn, op));
      callRuntimeAt(fn, op, "__kmpc_cancel_barrier");
    });
  }
  emitBarrier(fn, op, purpose);
}

void emitAllOrNone(FunctionLowering &fn, Op loop) {
  if (isInCancellableTeam(fn))
    fn.emitIf(isCancellationEnabled(fn), [&] { emitBarrier(fn, loop); });
}

void emitBroadcast(FunctionLowering &fn, Op op, llvm::Value *source, llvm::Value *record,
                   ProcedureBody copy) {
  llvm::Function *copier = emitProcedure(fn, op, "copy", 2, copy);
  if (isInCancellableTeam(fn)) // the runtime's own barriers need every thread
    emitBarrier(fn, op);
  else if (around(fn).team)
    around(fn).team->awaitEvents(op);
  platformOf(fn).prepareBarrier(fn, callerAt(fn, op));
  // Only `copy` reads the record, so the runtime has no use for its size.
  callRuntimeAt(fn, op, "__kmpc_copyprivate",
                {fn.b.getInt64(0), record, copier, fn.b.CreateZExt(source, fn.b.getInt32Ty())})
      ->setConvergent();
}

llvm::Value *broadcastFromPrimary(FunctionLowering &fn, Op op, llvm::Value *pointer) {
  llvm::AllocaInst *record = fn.slotWith(pointer);
  llvm::Value *isPrimary = fn.b.CreateIsNull(platformOf(fn).worker(fn, Level::Team).number);
  emitBroadcast(fn, op, isPrimary, record, [](FunctionLowering &in, llvm::Argument *records) {
    in.b.CreateStore(loadPointer(in.b, &records[1]), &records[0]);
  });
  return fn.load(record);
}

bool emitCancellable(FunctionLowering &fn, Op op, Emit body) {
  llvm::BasicBlock *cancelled = fn.block("cancelled");
  around(fn).enclosing.push_back({op, cancelled, around(fn).cleanups.size()});
  body();
  around(fn).enclosing.pop_back();
  if (cancelled->use_empty()) {
    delete cancelled;
    return false;
  }
  fn.continueIn(cancelled);
  if (cancelled->hasNUsesOrMore(mostExitsWithPhis + 1))
    keepReductionsInMemory(fn, op);
  return true;
}

void interceptCancellation(FunctionLowering &fn, Emit code) {
  llvm::BasicBlock *stop = fn.block("intercepted");
  const Detour detour{{{}, stop, around(fn).cleanups.size()}, around(fn).enclosing.size()};
  const Detour outer = std::exchange(fn.part<Detour>(), detour);
  code();
  fn.part<Detour>() = outer;
  fn.continueIn(stop);
}

llvm::Value *isLeaving(FunctionLowering &fn) {
  return fn.b.CreateIsNotNull(fn.load(fn.part<Leaving>().slot));
}

void resumeCancellation(FunctionLowering &fn, bool ofInnermost) {
  llvm::AllocaInst *slot = fn.part<Leaving>().slot;
  llvm::Value *leaving = fn.load(slot);
  fn.b.CreateStore(fn.b.getInt32(0), slot);
  for (size_t i = 0, count = around(fn).enclosing.size(); i < count; ++i)
    if ((i == 0 && isInCancellableTeam(fn)) || (i + 1 == count && ofInnermost))
      leaveIf(fn, fn.b.CreateICmpEQ(leaving, fn.b.getInt32(i + 1)), i);
}

void lowerOp(FunctionLowering &fn, BarrierOp op) { emitBarrier(fn, op, Purpose::ExplicitBarrier); }

void lowerOp(FunctionLowering &fn, CancelOp op) {
  const auto condition = fn.take<IfClause>(op);
  emitCancellation(fn, op, op.kind(), condition ? fn.value(condition.ifExpr()) : fn.b.getTrue());
}

void lowerOp(FunctionLowering &fn, CancellationPointOp op) {
  emitCancellation(fn, op, op.kind(), nullptr);
}

} // namespace davit
