// Tells the device link step where device code uses what it does not define, for its errors.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

/// Records the location as metadata, unless the declaration has one already.
void noteUse(llvm::GlobalObject &declaration, Location location);
/// Remembers that LLVM code for the device, which no op shows, uses the symbols among its operands.
void recordUses(ModuleLowering &device, const llvm::Instruction &user, Location location);
/// The first place that has been recorded for a symbol of that name; unknown if there is none.
Location placeOfUse(ModuleLowering &device, const llvm::GlobalValue &symbol);
/// Notes the uses in the kernels, and in all else that has been emitted for the device.
void noteUses(ModuleLowering &device);

} // namespace davit
