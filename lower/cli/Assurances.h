// Tells generated code what holds for the whole program, as far as the symbols of its objects show.

#pragma once

#include "lower/cli/Options.h"

#include <llvm/ADT/ArrayRef.h>

namespace davit::cli {

/// The linker's options for the assurances that hold. `files` are all the objects and libraries
/// that were named by their paths.
std::vector<std::string> findAssurances(const Options &options, llvm::ArrayRef<std::string> files);

} // namespace davit::cli
