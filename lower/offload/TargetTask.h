// The clauses that all the constructs of offloading share: when they run, and on which device.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

using TargetTaskBody = llvm::function_ref<void(FunctionLowering &, llvm::ArrayRef<llvm::Value *>)>;

/// Emits `body` as the task that `nowait`, `depend` and `in_reduction` call for, or without those
/// in place. It gets the values `captured`, and may read the op's operands and those of its maps.
void emitTargetTask(FunctionLowering &fn, Op op, llvm::ArrayRef<llvm::Value *> captured,
                    TargetTaskBody body);

/// The op's device number as an i64; `maps::defaultDevice` if it has no `device` clause.
llvm::Value *emitDevice(FunctionLowering &fn, Op op);

/// Emits `body` under the op's `if` clause, if it has one.
void emitIfAsked(FunctionLowering &fn, Op op, Emit body);

} // namespace davit
