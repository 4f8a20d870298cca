// A device has the description of each Fortran type that its code may meet. With that come all the
// procedures that are bound to the type, though most of them are meant for the host. They must not
// change how the rest of the program runs.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

using BindingVariables = llvm::DenseSet<const llvm::GlobalValue *>;

/// Emits the type descriptions that are declared for the device; call it after all other code.
/// Returns the variables that only their procedures use, which must not count as mapped.
BindingVariables emitTypeDescriptions(ModuleLowering &device);

} // namespace davit
