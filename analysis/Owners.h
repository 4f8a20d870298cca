// Tells whether the teams of a league reach one variable through an address, or each its own.
//
// OpenMP requires the teams to share the original of their reduction. So a variable counts as
// shared unless the module shows otherwise, which it cannot for a caller in another file.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Whether each team has its own variable at `address`, or behind the descriptor there.
bool isTeamsOwn(Value address, Op user, bool isDescriptor);

} // namespace davit
