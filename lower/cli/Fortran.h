// Fortran input: flang's front end turns it into MLIR, which Davit imports.

#pragma once

#include "lower/cli/Flang.h"
#include "lower/cli/Report.h"

#include <davit/IR.h>

namespace davit::cli {

/// The translation of each Fortran input, at that input's index; the other entries are empty. All
/// messages have been shown. Locations in the MLIR hold absolute paths.
llvm::Expected<std::vector<Translation>> translateFortran(const Options &options,
                                                          Reporter &reporter);

/// Adds the ops of a translated input to an empty module.
Diagnostics importFortran(Module &module, const Translation &translation, const Input &input);

} // namespace davit::cli
