// Cuts `.dvt` text into tokens, and keeps the first error.
//
// After an error every token is `End`, so a parser need not check each step: its loops stop and
// what it returns is thrown away. A token is also a bookmark to which the lexer can go back.

#pragma once

#include <davit/Diagnostics.h>

#include <deque>

namespace davit::text {

struct Token {
  enum Kind : uint8_t { End, Word, Number, String, Punctuation, Value, Symbol, Label, TypeName };
  Kind kind = End;
  uint32_t line = 0, column = 0;
  llvm::StringRef text{}; ///< As written, with any sigil and quotes.

  bool is(Kind other) const { return kind == other; }
  bool is(llvm::StringRef spelling) const { return text == spelling; }
};

class Lexer {
public:
  /// With `place`, all tokens have that location: the text is a string in some other input.
  Lexer(llvm::StringRef text, Name fileName, Diagnostics &sink,
        std::optional<Location> place = std::nullopt);

  const Token &token() const { return current; }
  /// The token so many after the current one.
  Token peek(unsigned distance = 1) const;
  /// Whether no token comes before the current one on its line.
  bool startsLine() const { return current.line != previousLine; }
  Token take();
  bool accept(llvm::StringRef spelling);
  void expect(llvm::StringRef spelling);
  /// Takes a token of the kind, which the error calls `what`.
  Token expect(Token::Kind kind, llvm::StringRef what);
  /// Steps through a list: `for (bool first = true; lexer.nextItem(first, ")");)`.
  bool nextItem(bool &first, llvm::StringRef closer);
  /// Skips from the current `{`, `[` or `(` past its partner.
  void skipGroup();
  void seek(const Token &to);

  /// A string's contents, or a name without its sigil. It lasts as long as the lexer.
  llvm::StringRef contents(const Token &of);
  Location location(const Token &of) const {
    return pinned.value_or(Location{file, of.line, of.column});
  }

  void fail(const Token &at, const llvm::Twine &message);
  /// Says that the current token is not `what`.
  void failExpected(const llvm::Twine &what);
  bool failed() const { return stopped; }
  /// Lets the next `seek` go on after an error.
  void recover() { stopped = false; }

private:
  struct Cursor {
    const char *at, *lineStart;
    uint32_t line;
  };
  Token scan(Cursor &from) const;
  void skipBlanks(Cursor &from) const;
  const char *endOfString(const char *quote) const;
  const char *endOfNumber(const char *start) const;
  void advance();

  const char *end;
  Name file;
  std::optional<Location> pinned;
  Diagnostics &diagnostics;
  Cursor cursor{};
  Token current;
  uint32_t previousLine = 0;
  bool stopped = false;
  std::deque<std::string> unescaped;
};

} // namespace davit::text
