// An orphaned construct binds to a team that its function does not show, and that may have been
// cancelled. Some threads then never get to the construct, so one that needs them all is skipped.

#include "analysis/Constructs.h"
#include "lower/openmp/Cancellation.h"
#include "lower/openmp/Platform.h"

namespace davit {
namespace {

bool bindsToTeam(Op op) {
  return isConstruct(op) && directiveEffects(op).hasAny({Effect::NeedsTeam, Effect::MakesTasks});
}

bool isOrphan(Op op) {
  return !findOutward(op.parent(),
                      [](Op outer) { return outer.has(Trait::Outlined) || bindsToTeam(outer); });
}

/// Whether the threads share state for the loop, in libomp or on the primary thread's stack.
bool needsWholeTeam(FunctionLowering &fn, Op op) {
  const ScheduleKind kind = ScheduleClause(op).schedule();
  const bool isArithmetic = (kind <= ScheduleKind::Static || kind == ScheduleKind::Auto) &&
                            !OrderedClause(op) && !fn.module.options.runtimeSchedules;
  return (op.is<WsloopOp>() && !isArithmetic) ||
         llvm::is_contained(LastprivateClause(op).lastprivateConditional(), true) || isInscan(op);
}

} // namespace

void Platform::lower(FunctionLowering &fn, Op op, Emit usual) {
  if (!bindsToTeam(op) || !isOrphan(op) || !needsWholeTeam(fn, op))
    return fn.handle(op, usual);
  fn.emitIf(fn.b.CreateNot(meetUnknownTeam(fn, callerAt(fn, op))), [&] { fn.handle(op, usual); });
}

} // namespace davit
