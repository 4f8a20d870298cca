// Outside its parallel regions a team of a league has one thread, but libomp counts there all that
// wait for the next region: a loop would lose their shares, a barrier hang and a task crash. A
// league of single threads is counted right, but then libomp gives their regions one thread too.
//
// It does not limit regions that are nested deeper, though. So each of those threads runs its
// team's code in a parallel region of one, which the `omp_*` routines then hide from the program.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// The bounds of a league's teams, and the limit of their threads. Zero leaves one to the runtime.
struct LeagueSize {
  llvm::Value *fewest, *most, *threads;
};

/// That of the code of a team, whose last parameter is a record of the caller's choice.
llvm::FunctionType *teamType(llvm::IRBuilderBase &b);

/// Has each team of a new league call `team` with `record`.
void forkLeague(FunctionLowering &fn, Caller caller, LeagueSize size, llvm::Value *team,
                llvm::Value *record);

/// The same, with each call in a hidden region.
void forkLeagueOfHiddenRegions(FunctionLowering &fn, Caller caller, LeagueSize size,
                               llvm::Value *team, llvm::Value *record);

} // namespace davit
