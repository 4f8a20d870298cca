// Links object files into an executable, and runs it.

#pragma once

#include "lower/cli/Mpi.h"
#include "lower/cli/Options.h"

namespace davit::cli {

/// Links objects and libraries, in the given order, with the runtimes that they need. Returns the
/// bytes of the executable.
llvm::Expected<std::string> linkExecutable(const Options &options, std::vector<std::string> files,
                                           llvm::ArrayRef<std::string> deviceRuntime,
                                           const MpiInstallation &mpi);

/// Runs an executable on our own streams, and returns its exit status as a shell reports it.
llvm::Expected<int> runExecutable(const Options &options, const std::string &executable,
                                  const MpiInstallation &mpi);

} // namespace davit::cli
