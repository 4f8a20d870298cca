// Tells whether the teams of a league reach one variable through an address, or each its own.

#pragma once

#include <davit/IR.h>

namespace davit {

enum class Owner : uint8_t { League, Team, Unknown };

/// Who owns the variable that `user` finds at `address`. A parameter is followed to the callers, if
/// the module has them all.
Owner ownerOf(Value address, Op user);

} // namespace davit
