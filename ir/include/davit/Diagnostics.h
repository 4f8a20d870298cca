// Errors and warnings about the library's input. Diagnostics are plain values that outlive the IR.

#pragma once

#include <davit/Types.h>

#include <llvm/ADT/Twine.h>

#include <string>
#include <vector>

namespace davit {

enum class Severity : uint8_t { Error, Warning, Note };

/// A note belongs to the error or warning before it.
struct Diagnostic {
  Severity severity;
  std::string file;
  unsigned line, column;
  std::string message;

  /// "file:line:column: error: message", without the parts that are unknown.
  std::string str() const;
};

class [[nodiscard]] Diagnostics {
public:
  void report(Severity severity, Location location, const llvm::Twine &message);
  void error(Location at, const llvm::Twine &message) { report(Severity::Error, at, message); }
  void warning(Location at, const llvm::Twine &message) { report(Severity::Warning, at, message); }
  void note(Location at, const llvm::Twine &message) { report(Severity::Note, at, message); }
  void add(Diagnostic diagnostic);
  void append(const Diagnostics &other);

  /// Whether there is an error.
  bool failed() const { return errors != 0; }
  size_t errorCount() const { return errors; }
  bool empty() const { return list.empty(); }
  size_t size() const { return list.size(); }
  auto begin() const { return list.begin(); }
  auto end() const { return list.end(); }
  /// All of them, one on each line.
  std::string str() const;

private:
  std::vector<Diagnostic> list;
  size_t errors = 0;
};

} // namespace davit
