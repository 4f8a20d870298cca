// Tells whether the teams of a league reach one variable through an address, or each its own.
//
// OpenMP wants the original of a reduction among teams to be common to them. So that is the answer
// wherever the module does not show otherwise, as for a caller in another file.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Whether the module shows that `user` finds storage of one team at `address`, or behind the
/// descriptor there.
bool isTeamsOwn(Value address, Op user, bool isDescriptor);

} // namespace davit
