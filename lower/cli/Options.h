// The command line, checked and turned into values.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace davit::cli {

enum class Command { Help, Run, Build, Link, Lower, Print, Check, Explain };

enum class ExplainFormat { Tree, Json, Dot };

enum class InputKind { Text, Mlir, Fortran, Llvm, Linkable };

struct Input {
  /// The path as the user wrote it; "-" is standard input.
  std::string path;
  InputKind kind;
};

struct Options {
  Command command = Command::Help;
  /// What Command::Help prints.
  std::string helpText;
  std::vector<Input> inputs;
  /// Empty for the command's default.
  std::string output;
  bool compileOnly = false;
  std::vector<std::string> programArguments;

  unsigned optimizationLevel = 0;
  bool debugInfo = false;
  bool runtimeSchedules = false;

  std::vector<std::string> includeFolders;
  std::string moduleFolder;
  std::vector<std::string> macros;
  std::vector<std::string> libraryFolders;
  std::vector<std::string> libraries;

  std::string offload = "none";
  /// Whether `davit lower` writes the device's module.
  bool device = false;
  std::vector<std::string> deviceLibraries;
  std::string lld, ptxas, libdevice;
  bool genericKernels = false;
  ExplainFormat explainFormat = ExplainFormat::Tree;

  /// Empty to leave the choice to the inputs.
  std::string mpi;
  std::string mpiPrefix;
  /// Zero to run without a launcher.
  unsigned ranks = 0;

  unsigned threads = 1;
  bool time = false;
  std::string printAfter;

  bool hasInput(InputKind kind) const {
    return llvm::any_of(inputs, [&](const Input &input) { return input.kind == kind; });
  }
};

/// Reads the words after the program's name. An error means a bad command line.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> words);

} // namespace davit::cli
