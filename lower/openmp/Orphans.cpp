// An orphan may find itself in two kinds of team that libomp does not handle.
//
// Outside its parallel regions a team of a league has one thread, but libomp counts there all that
// wait for the next region: a loop would lose their shares, a barrier hang and a task crash. There
// the orphan runs in a serialized parallel region of its own.
//
// In a team that has been cancelled, some threads never get to the orphan. So a loop that cannot
// finish without all of them is left out.

#include "lower/openmp/Orphans.h"

#include "lower/openmp/Cancellation.h"
#include "lower/openmp/Helpers.h"
#include "lower/openmp/Platform.h"

namespace davit {
namespace {

bool isOrphan(Op op) {
  for (Op outer = op.parent(); outer; outer = outer.parent())
    if (outer.has(Trait::Outlined) || bindsToTeam(outer))
      return false;
  return true;
}

/// Whether the threads share state for the loop, in libomp or on the primary thread's stack.
bool needsWholeTeam(FunctionLowering &fn, Op op) {
  const ScheduleKind kind = ScheduleClause(op).schedule();
  const bool isArithmetic = (kind <= ScheduleKind::Static || kind == ScheduleKind::Auto) &&
                            !OrderedClause(op) && !fn.module.options.runtimeSchedules;
  return (op.is<WsloopOp>() && !isArithmetic) ||
         llvm::is_contained(LastprivateClause(op).lastprivateConditional(), true) ||
         ReductionClause(op).reductionModifier() == ReductionModifier::Inscan;
}

/// Whether the op's own code binds to the team. If not, `callees` gets all that it calls.
bool bindsByItself(Op owner, llvm::SmallVectorImpl<Op> &callees) {
  for (unsigned region = 0; region < owner.regionCount(); ++region)
    for (const Block block : owner.region(region).reachableBlocks())
      for (const Op op : block.ops()) {
        if (bindsToTeam(op) || (!op.has(Trait::Outlined) && bindsByItself(op, callees)))
          return true;
        if (const Symbol callee = op.as<CallOp>().callee().symbol())
          callees.push_back(op.module().lookup(callee));
      }
  return false;
}

llvm::DenseSet<Op> findBindingFunctions(const Module &module) {
  llvm::SmallVector<Op> found;
  llvm::DenseMap<Op, llvm::SmallVector<Op, 2>> callers;
  for (const Op function : module.ops()) {
    llvm::SmallVector<Op> callees;
    if (bindsByItself(function, callees))
      found.push_back(function);
    for (const Op callee : callees)
      callers[callee].push_back(function);
  }
  llvm::DenseSet<Op> binding;
  while (!found.empty())
    if (const Op function = found.pop_back_val(); binding.insert(function).second)
      llvm::append_range(found, callers[function]);
  return binding;
}

/// Begins a serialized region if libomp miscounts the team, and returns whether it did.
llvm::Value *beginAlone(FunctionLowering &fn, Caller caller) {
  return callHelper(fn, "begin_alone", fn.b.getInt1Ty(), {caller.location, caller.thread},
                    [](FunctionLowering &in, llvm::Argument *given) {
                      llvm::IRBuilder<> &b = in.b;
                      replaceOnGpu(*in.function);
                      in.emitIf(b.CreateIsNull(nestingLevel(in)), [&] {
                        in.emitIf(b.CreateICmpUGT(teamSize(in), b.getInt32(1)), [&] {
                          callRuntimeAt(in, {&given[0], &given[1]}, "__kmpc_serialized_parallel",
                                        nullptr);
                          b.CreateRet(b.getTrue());
                        });
                      });
                      return b.getFalse();
                    });
}

void endAloneIf(FunctionLowering &fn, Caller caller, llvm::Value *began) {
  fn.emitIf(began, [&] {
    callHelper(fn, "end_alone", nullptr, {caller.location, caller.thread},
               [](FunctionLowering &in, llvm::Argument *given) {
                 replaceOnGpu(*in.function);
                 callRuntimeAt(in, {&given[0], &given[1]}, "__kmpc_end_serialized_parallel",
                               nullptr);
                 return nullptr;
               });
  });
}

} // namespace

bool bindsToTeam(Op op) {
  if (!op.has(Trait::Construct))
    return false;
  static constexpr OpCode always[] = {WsloopOp::opCode,   SectionsOp::opCode, SingleOp::opCode,
                                      ScopeOp::opCode,    BarrierOp::opCode,  TaskOp::opCode,
                                      TaskloopOp::opCode, TaskgroupOp::opCode};
  return llvm::is_contained(always, op.code()) || NowaitClause(op) ||
         op.as<LoopOp>().bind() == Binding::Parallel;
}

bool bindsAtTeamLevel(ModuleLowering &module, TeamsOp teams) {
  llvm::SmallVector<Op> callees;
  return bindsByItself(teams, callees) || llvm::any_of(callees, [&](Op callee) {
           if (!module.bindingFunctions)
             module.bindingFunctions = findBindingFunctions(module.ir);
           return module.bindingFunctions->contains(callee);
         });
}

void emitAdopted(FunctionLowering &fn, Op op, Emit emit) {
  if (!bindsToTeam(op) || fn.module.platform.isGpu() || !isOrphan(op))
    return emit();
  const Caller caller = callerAt(fn, op);
  llvm::Value *began = beginAlone(fn, caller);
  if (needsWholeTeam(fn, op))
    fn.emitIf(fn.b.CreateNot(meetUnknownTeam(fn, caller)), emit);
  else
    emit();
  // The region's end would wait for a detached task's event, so it lasts until the team's end.
  if (!DetachClause(op))
    endAloneIf(fn, caller, began);
}

void emitTeamOfLeague(FunctionLowering &fn, Op op, Emit body) {
  llvm::Value *level = nestingLevel(fn);
  body();
  endAloneIf(fn, callerAt(fn, op), fn.b.CreateICmpNE(nestingLevel(fn), level));
}

} // namespace davit
