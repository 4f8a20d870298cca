// What generated code may assume only if the whole program is known. Each assurance is a common
// byte, which is zero and so promises nothing, unless whoever links the program overrides it.

#pragma once

#include <llvm/ADT/StringRef.h>

namespace davit::assurance {

/// Only Davit's code calls these routines, so it can hide a region from them (see HiddenRegion.h).
constexpr llvm::StringLiteral ownLevels = "davit.own_levels";
constexpr llvm::StringLiteral levelRoutines[] = {
    "omp_get_level", "omp_get_team_size", "omp_get_ancestor_thread_num", "omp_get_thread_limit"};

/// No code calls these routines, so a team of one never has a task queue (see Barrier.cpp).
constexpr llvm::StringLiteral noLoneQueues = "davit.no_lone_queues";
constexpr llvm::StringLiteral queueRoutines[] = {"__kmpc_task_allow_completion_event",
                                                 "__kmpc_omp_target_task_alloc", "__davit_defer"};

} // namespace davit::assurance
