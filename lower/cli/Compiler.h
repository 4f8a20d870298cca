// Takes one input at a time from source to IR, to LLVM IR and to an object file.

#pragma once

#include "lower/api/Marks.h"
#include "lower/cli/Flang.h"
#include "lower/cli/LlvmInput.h"
#include "lower/cli/Options.h"
#include "lower/cli/Report.h"

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace davit::cli {

/// An input that has been read.
struct Source {
  llvm::LLVMContext &context;
  /// The input itself if it is LLVM IR. Any other input gets one when it is lowered.
  std::unique_ptr<llvm::Module> host{};
  Module module{};
  std::optional<LlvmInput> file{};
  /// Absent unless `host` has marks.
  std::optional<LiftedModule> lifted{};
};

/// Inputs are named by their index in the options.
class Compiler {
public:
  Compiler(const Options &options, Reporter &reporter);
  ~Compiler();

  /// Checks that every input can be read, and runs flang on the Fortran ones. Call this first.
  llvm::Error prepareInputs();

  /// Reads and verifies an input.
  llvm::Error check(size_t input, Source &source);

  /// Lowers what has been read into `source.host`. The caller shows the diagnostics.
  Diagnostics lower(size_t input, Source &source);

  /// The LLVM IR of an input, optimized as the options say.
  llvm::Expected<std::unique_ptr<llvm::Module>> lower(size_t input, llvm::LLVMContext &context);

  /// The bytes of an input's object file.
  llvm::Expected<std::string> compile(size_t input);

  /// The bitcode of an input of LLVM IR that is lowered already.
  llvm::Expected<std::string> loweredBitcode(size_t input);

private:
  llvm::Error read(size_t input, Source &source);
  llvm::Error readLlvm(size_t input, Source &source);
  llvm::Error readOps(size_t input, Module &module);
  llvm::Error readMarks(size_t input, Source &source);
  llvm::Expected<std::unique_ptr<llvm::Module>> readAndLower(size_t input,
                                                             llvm::LLVMContext &context);

  const Options &options;
  Reporter &reporter;
  /// flang's output for each Fortran input, kept until `read` imports it.
  std::vector<Translation> fortran;
  /// The code generator for the module that was optimized last.
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace davit::cli
