// A device has the description of each Fortran type that its code may meet. With that come all the
// procedures that are bound to the type, though most of them are meant for the host. They must not
// change how the rest of the program runs.

#pragma once

#include "lower/core/ModuleLowering.h"

#include <llvm/ADT/DenseSet.h>

namespace davit {

using BindingVariables = llvm::DenseSet<const llvm::GlobalValue *>;

/// Emits the descriptions that are declared for the device, once it has all else. Gives the
/// variables that only their procedures use: a map must not find these present.
BindingVariables emitTypeDescriptions(ModuleLowering &device);

} // namespace davit
