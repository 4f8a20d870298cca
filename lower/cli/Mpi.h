// Finds the MPI library that a program needs, and that library's launcher.

#pragma once

#include "lower/cli/Options.h"

namespace davit::mpi {
struct Abi;
} // namespace davit::mpi

namespace davit::cli {

struct MpiInstallation {
  /// Null if the program needs no MPI.
  const mpi::Abi *abi = nullptr;
  std::string library;
  /// Holds `bin/mpiexec`. Empty for Debian's packages, whose launchers have names of their own.
  std::string prefix;
};

/// The installation for the ABI that the options ask for, or that these files were lowered for.
llvm::Expected<MpiInstallation> findMpi(const Options &options, llvm::ArrayRef<std::string> files);

/// The words that go before an executable to start it on the ranks that the options ask for.
llvm::Expected<std::vector<std::string>> launcherWords(const Options &options,
                                                       const MpiInstallation &installation);

} // namespace davit::cli
