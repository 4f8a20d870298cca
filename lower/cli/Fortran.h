// Fortran input: flang's front end turns it into MLIR, which Davit imports.

#pragma once

#include "lower/cli/Options.h"

namespace davit::cli {

/// The MLIR of each Fortran input, at that input's index; the other entries are empty. flang's
/// messages go to standard error. Locations in the MLIR hold absolute paths.
llvm::Expected<std::vector<std::string>> translateFortran(const Options &options);

} // namespace davit::cli
