// Takes one input at a time from source to IR, to LLVM IR and to an object file.

#pragma once

#include "lower/cli/Flang.h"
#include "lower/cli/Options.h"
#include "lower/cli/Report.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace davit {
class Module;
} // namespace davit

namespace davit::cli {

/// Inputs are named by their index in the options.
class Compiler {
public:
  Compiler(const Options &options, Reporter &reporter);
  ~Compiler();

  /// Checks that every input can be read, and runs flang on the Fortran ones. Call this first.
  llvm::Error prepareInputs();

  /// Parses or imports an input into an empty module.
  llvm::Error read(size_t input, Module &module);

  /// Reads and verifies an input.
  llvm::Error check(size_t input, Module &module);

  /// The LLVM IR of an input, optimized as the options say.
  llvm::Expected<std::unique_ptr<llvm::Module>> lower(size_t input, llvm::LLVMContext &context);

  /// The bytes of an input's object file.
  llvm::Expected<std::string> compile(size_t input);

private:
  llvm::Error readSource(size_t input, Module &module);
  llvm::Error lowerInto(size_t input, llvm::Module &host);

  const Options &options;
  Reporter &reporter;
  /// flang's output for each Fortran input, kept until `read` imports it.
  std::vector<Translation> fortran;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace davit::cli
