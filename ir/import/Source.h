// The text of one MLIR file, and the scanning that every part of the reader shares.
//
// The reader builds no syntax tree. A type or attribute is a slice of the text, found by matching
// brackets and read only by the code that needs its meaning. Only the first error is kept: after
// it every cursor is at its end and every reader returns a harmless default, so callers check
// `failed()` once before they build something, not after each step.
#pragma once

#include "ir/Limits.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Twine.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <optional>

namespace davit::importer {

using llvm::StringRef;
using llvm::Twine;

/// How deep regions, types and attributes may nest. Reading each level takes some stack.
constexpr unsigned deepestNesting = std::min(limits::regionDepth, limits::typeDepth);

class Source {
public:
  struct Error {
    const char *at;
    std::string message;
  };

  explicit Source(StringRef text) : text(text), counted(text.begin()), lineStart(text.begin()) {}

  StringRef contents() const { return text; }

  void fail(const char *at, const Twine &message);
  void fail(StringRef at, const Twine &message) { fail(at.data(), message); }
  bool failed() const { return firstError.has_value(); }
  const std::optional<Error> &error() const { return firstError; }

  /// The line and column. Takes constant amortized time when asked in increasing order.
  std::pair<unsigned, unsigned> position(const char *at);

  /// The end of the `{...}` that opens at `brace`. Scanning a pair of braces also caches the ends
  /// of the long pairs inside it, so skipping nested regions takes linear time.
  const char *endOfBraces(const char *brace);

  void defineAlias(StringRef name, StringRef value);
  /// What `spelling` stands for: itself, unless it is a `#name` or `!name` alias.
  StringRef resolve(StringRef spelling);

private:
  StringRef text;
  std::optional<Error> firstError;
  llvm::DenseMap<const char *, const char *> braceEnds;
  llvm::DenseMap<StringRef, StringRef> aliases;
  const char *counted;
  const char *lineStart;
  unsigned line = 1;
};

/// Reads tokens from a slice of a source, skipping white space and comments.
class Cursor {
public:
  Cursor(Source &source, StringRef slice) : source(source), at(slice.begin()), end(slice.end()) {}

  /// The next character, or zero at the end.
  char peek() {
    if (at != end && (*at <= ' ' || *at == '/'))
      skipSpace();
    return at == end || source.failed() ? '\0' : *at;
  }
  bool atEnd() { return peek() == '\0' && (at == end || source.failed()); }
  const char *here() { return peek(), at; }
  StringRef rest() { return peek(), StringRef(at, end - at); }

  bool consume(char c) { return peek() == c && (++at, true); }
  bool consume(StringRef token);
  void expect(char c) {
    if (!consume(c))
      fail("expected '" + Twine(c) + "'");
  }
  void expect(StringRef token);
  void expectEnd();
  void fail(const Twine &message) { source.fail(here(), message); }

  /// Drives a comma-separated list whose opening bracket has been read:
  /// `for (bool first = true; cursor.nextItem(first, ')');)`.
  bool nextItem(bool &first, char closer);

  /// A run of letters, digits and `_$.`, which may be empty.
  StringRef word();
  /// `%name`, `^name`, `#name` or `!name`, with its sigil.
  StringRef identifier(char sigil);
  uint64_t natural();
  /// A string literal as it is spelled, without its quotes.
  StringRef quoted();
  /// A string literal with its escapes decoded.
  std::string string();
  /// Everything up to the next comma, closing bracket or `stop` outside brackets and strings.
  StringRef item(char stop = ',');
  /// One type: a name with its `<...>`, if any.
  StringRef type();
  /// What stands between the bracket `opener`, which comes next, and its partner.
  StringRef enclosed(char opener);
  /// The same for the braces of a region, which are scanned only once however deep they nest.
  StringRef regionBody();

private:
  void skipSpace();

  Source &source;
  const char *at;
  const char *end;
};

/// Counts one level of recursion for as long as it lives, and fails past `deepestNesting`.
class NestingGuard {
public:
  NestingGuard(Source &source, unsigned &depth, StringRef at, const char *what);
  NestingGuard(const NestingGuard &) = delete;
  NestingGuard &operator=(const NestingGuard &) = delete;
  ~NestingGuard() { --depth; }

private:
  unsigned &depth;
};

/// The start of `text`, short enough to quote in a message.
std::string excerpt(StringRef text);

} // namespace davit::importer
