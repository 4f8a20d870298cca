// Outside its parallel regions a team of a league runs on one thread, but libomp also counts the
// threads that wait for the next region. A loop there would lose their shares, a barrier hang and a
// task crash. With one thread in each team the count is right, but libomp then limits the teams'
// parallel regions to one thread too. It does not limit regions nested deeper. So each team runs
// its code in a parallel region of one thread, which the `omp_*` routines hide from the program.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// The bounds of a league's teams, and the limit of their threads. Zero leaves one to the runtime.
struct LeagueSize {
  llvm::Value *fewest, *most, *threads;
};

/// The type of a team's outlined function. Its last parameter points to the captures.
llvm::FunctionType *teamType(llvm::IRBuilderBase &b);

/// Has each team of a new league call `team` with `record`.
void forkLeague(FunctionLowering &fn, Caller caller, LeagueSize size, llvm::Value *team,
                llvm::Value *record);

/// The same, with each call in a hidden region.
void forkLeagueOfHiddenRegions(FunctionLowering &fn, Caller caller, LeagueSize size,
                               llvm::Value *team, llvm::Value *record);

} // namespace davit
