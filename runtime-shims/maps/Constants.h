// A procedure cannot tell that its argument is a constant, and maps it in both directions like any
// other. Copying it back would write to read-only memory.

#pragma once

#include "runtime-shims/maps/Memory.h"

namespace davit::maps {

/// Whether the bytes are read-only data of the program, or of the shared library that asks.
bool isConstant(Range bytes);

} // namespace davit::maps
