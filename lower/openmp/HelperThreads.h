// libomp starts its helper threads when it allocates the first task for them. Meanwhile it takes
// any other new thread to be a helper too, and stops at an assertion. So they are started only at a
// moment when no other thread is expected; until then deferred target tasks are ordinary ones.
//
// Starting them early, by a constructor, would not do. When any thread of the program's own ends
// after it has used OpenMP, libomp ends the helpers, and cannot start them again.

#pragma once

#include "lower/openmp/Runtime.h"

namespace davit {

/// Allocates a task that waits for a device. `arguments` are those of `__kmpc_omp_task_alloc`.
llvm::Value *allocateTargetTask(FunctionLowering &fn, llvm::ArrayRef<llvm::Value *> arguments);

/// Must precede the start of a thread that runs a region beside the teams of libomp's.
void announceThread(FunctionLowering &fn);

} // namespace davit
