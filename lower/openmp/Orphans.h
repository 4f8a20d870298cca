// Constructs that bind to a team of threads, where their function does not show which team.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

/// Whether libomp needs the team's true size for the op: it shares work, waits or makes tasks.
bool bindsToTeam(Op op);

/// Whether the league's code, or a function that it is seen to call, binds to the team outside its
/// parallel regions. libomp miscounts a team of several threads there.
bool bindsAtTeamLevel(ModuleLowering &module, TeamsOp teams);

/// Emits the op by calling `emit`, with the precautions that it needs if it is an orphan.
void emitAdopted(FunctionLowering &fn, Op op, Emit emit);

/// Emits the code of one of a league's teams, which may call functions that have orphans.
void emitTeamOfLeague(FunctionLowering &fn, Op op, Emit body);

} // namespace davit
