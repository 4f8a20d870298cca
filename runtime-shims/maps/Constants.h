// Detects read-only data. A procedure cannot tell that its argument is a constant, so it may map it
// `tofrom`, and copying it back would then write to read-only memory.

#pragma once

#include "runtime-shims/maps/Memory.h"

namespace davit::maps {

/// Whether the bytes are read-only data of the executable, or of the library that holds this code.
bool isConstant(Range bytes);

} // namespace davit::maps
