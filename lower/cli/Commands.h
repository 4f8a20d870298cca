// The subcommands.

#pragma once

#include "lower/cli/Options.h"

namespace davit::cli {

/// Does what the command line asks, and returns the exit status.
llvm::Expected<int> execute(const Options &options);

} // namespace davit::cli
