// Cancelling a host `parallel`.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// Emits `body`, the region of the enclosing team, and after it the place where the threads wait
/// for each other, whether or not they have been cancelled.
void emitCancellableTeam(FunctionLowering &fn, Emit body);

/// Whether the enclosing team has been cancelled. A true `requested` cancels it first.
llvm::Value *isTeamCancelled(FunctionLowering &fn, llvm::Value *requested);

/// A barrier of the enclosing team, which tells all its threads alike whether it is cancelled.
llvm::Value *meetTeam(FunctionLowering &fn, Caller caller);

/// The same for the team of an orphan. If that cannot be cancelled, nobody waits.
llvm::Value *meetUnknownTeam(FunctionLowering &fn, Caller caller);

llvm::Value *isCancellationEnabled(FunctionLowering &fn);

} // namespace davit
