// Finds the external tools and libraries that the command needs, and runs the tools.

#pragma once

#include "lower/cli/Supervisor.h"

namespace davit::cli {

/// The path of one of LLVM's programs: from the LLVM that Davit was built with, or else from the
/// search path. The error names the Debian package that holds it.
llvm::Expected<std::string> findLlvmTool(llvm::StringRef name, llvm::StringRef package);

/// The folder of libomp and libomptarget.
std::string llvmLibraryFolder();

/// The path of one of Davit's runtime shims, which lie at a fixed place beside the command.
llvm::Expected<std::string> findShim(llvm::StringRef fileName);

struct ToolResult {
  bool succeeded;
  /// What the tool wrote to standard error.
  std::string messages;
  /// What it wrote to standard output.
  std::string output;
};

/// Runs a tool to its end. `meanwhile` is called once it has started, with its process id.
llvm::Expected<ToolResult> runTool(Launch launch,
                                   llvm::function_ref<void(pid_t)> meanwhile = nullptr);

/// `path`, resolved against the working folder.
std::string absolutePath(llvm::StringRef path);

} // namespace davit::cli
