// Finds which assurances (facts about the whole program) hold, from the symbols of its objects.

#pragma once

#include "lower/cli/Options.h"

#include <llvm/ADT/ArrayRef.h>

namespace davit::cli {

/// The linker's options for the assurances that hold. `files` are all the objects and libraries
/// that were named by their paths.
std::vector<std::string> findAssurances(const Options &options, llvm::ArrayRef<std::string> files);

} // namespace davit::cli
