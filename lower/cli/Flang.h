// Runs flang's front end on one input, or on what mending has made of it.

#pragma once

#include "ir/import/flang/hlfir/Prescanned.h"
#include "lower/cli/Options.h"
#include "lower/cli/Supervisor.h"

#include <davit/Diagnostics.h>

namespace davit::cli {

/// What one run of flang left.
struct FlangRun {
  /// The last MLIR, or the preprocessed source; nothing if flang failed.
  std::optional<std::string> text;
  /// The first MLIR; empty if flang did not get that far, or left a part of the source out.
  std::string hlfir;
  /// After a success, only the warnings.
  std::string messages;
};

/// The messages that flang's front end gave about the program, without what its passes or its
/// translation to LLVM IR may have added.
llvm::StringRef frontEndWarnings(llvm::StringRef messages);

class Flang {
public:
  /// flang reads and writes module files in `moduleFolder`.
  Flang(const Options &options, llvm::StringRef program, llvm::StringRef moduleFolder,
        const Input &input)
      : options(options), program(program), moduleFolder(moduleFolder), input(input) {}

  /// The source as flang's parser sees it: in lower case, and with each statement on one line.
  FlangRun cook() const { return prescan("-fno-reformat"); }
  /// The preprocessed source, in a form that flang can read again.
  FlangRun preprocess() const { return prescan("-fpreprocess-include-lines"); }

  bool isForGpu() const { return options.offload != "none" && options.offload != "cpu"; }

  /// Makes all later translations accept `private` and `firstprivate` on `target`.
  void privatizeOnTarget() { isStaging = true; }
  FlangRun translate() const;
  /// Translates a rewritten form of what `preprocess` gave.
  FlangRun translatePreprocessed(llvm::StringRef source) const;
  FlangRun translateHlfir(llvm::StringRef hlfir) const { return translateText(hlfir, ".mlir"); }

private:
  using Job = llvm::function_ref<llvm::Expected<FlangRun>(const std::string &folder)>;

  FlangRun inNewFolder(Job job) const;
  FlangRun prescan(llvm::StringRef option) const;
  FlangRun translateText(llvm::StringRef text, llvm::StringRef extension) const;
  llvm::Expected<FlangRun> translateFile(const std::string &path, const std::string &folder) const;
  Launch launchFor(const std::string &path, llvm::ArrayRef<std::string> action) const;

  const Options &options;
  llvm::StringRef program, moduleFolder;
  const Input &input;
  bool isStaging = false;
};

/// Turns the messages of a failed run into located errors. flang's errors about the program stay in
/// `messages`, and its internal errors are removed. `source` is the input after preprocessing.
Diagnostics explainFailure(std::string &messages, const Flang &flang, const Input &input,
                           const std::string &source);

/// One Fortran input as MLIR that means what the source does.
struct Translation {
  /// Nothing after an error.
  std::optional<std::string> mlir;
  /// flang's own messages, and Davit's errors about what flang could not compile.
  std::string messages;
  Diagnostics diagnostics;
  std::map<hlfir::SourceLine, hlfir::Directive> loopDirectives;
};

/// The file name that messages give to the MLIR of an input.
std::string nameOfMlir(const Input &input);

Translation translateAndMend(const Flang &flang, const Input &input);

} // namespace davit::cli
