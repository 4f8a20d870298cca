// Tells the device link step where device code uses what it does not define, for its errors.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

/// Records the location as metadata, unless the declaration has one already.
void noteUse(llvm::GlobalObject &declaration, Location location);
/// Notes the uses in the kernels, and in all else that has been emitted for the device.
void noteUses(ModuleLowering &device);

} // namespace davit
