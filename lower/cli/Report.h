// What the command says on standard error: diagnostics with their source lines, and timings.

#pragma once

#include "lower/cli/Options.h"

#include <davit/Diagnostics.h>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SourceMgr.h>

#include <chrono>

namespace davit::cli {

/// An error with no text, for a failure whose diagnostics have already been printed.
llvm::Error alreadyReported();

/// The file of a location as the user named it. flang makes its paths absolute.
llvm::StringRef displayName(const Options &options, llvm::StringRef file);

class Reporter {
public:
  explicit Reporter(const Options &options) : options(options) {}

  /// Reads an input, and keeps it to quote in messages. The buffer's identifier is its name there.
  llvm::Expected<llvm::MemoryBufferRef> read(const Input &input);

  /// Prints diagnostics, and fails if one is an error.
  llvm::Error show(const Diagnostics &diagnostics);

  /// Adds the lifetime of the returned object to the time of `phase`.
  [[nodiscard]] auto measure(llvm::StringLiteral phase) {
    return llvm::scope_exit(
        [this, phase, from = Clock::now()] { times[phase] += Clock::now() - from; });
  }

  /// Prints the phases' times, if they were asked for.
  void showTimes() const;

private:
  using Clock = std::chrono::steady_clock;

  void print(const Diagnostic &diagnostic);
  llvm::StringRef sourceLine(llvm::StringRef file, unsigned line);

  const Options &options;
  llvm::SourceMgr sources;
  /// The buffer of each file in `sources`; 0 if it cannot be read.
  llvm::StringMap<unsigned> buffers;
  Clock::time_point start = Clock::now();
  llvm::MapVector<llvm::StringRef, Clock::duration> times;
};

} // namespace davit::cli
