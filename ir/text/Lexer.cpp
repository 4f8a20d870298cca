#include "ir/text/Lexer.h"

#include "ir/text/Grammar.h"

#include <algorithm>

namespace davit::text {
namespace {

bool continuesName(char c) { return isNameCharacter(c) || !llvm::isASCII(c); }

Token::Kind kindOfSigil(char c) {
  switch (c) {
  case '%':
    return Token::Value;
  case '@':
    return Token::Symbol;
  case '^':
    return Token::Label;
  case '!':
    return Token::TypeName;
  default:
    return Token::Punctuation;
  }
}

std::string describe(const Token &token) {
  constexpr size_t longest = 40;
  if (token.is(Token::End))
    return "the end of the file";
  std::string text = "'";
  for (const char c : token.text.take_front(longest))
    text += llvm::isPrint(c) ? std::string(1, c) : "\\" + llvm::toHex(llvm::StringRef(&c, 1));
  return text + (token.text.size() > longest ? "...'" : "'");
}

} // namespace

Lexer::Lexer(llvm::StringRef text, Name fileName, Diagnostics &sink, std::optional<Location> place)
    : end(text.end()), file(fileName), pinned(place), diagnostics(sink) {
  text.consume_front("\xEF\xBB\xBF");
  cursor = {text.begin(), text.begin(), 1};
  advance();
}

void Lexer::skipBlanks(Cursor &from) const {
  while (from.at != end) {
    const char c = *from.at;
    if (c == '\n')
      from = {from.at + 1, from.at + 1, from.line + 1};
    else if (c == ' ' || c == '\t' || c == '\r')
      ++from.at;
    else if (c == '/' && from.at + 1 != end && from.at[1] == '/')
      from.at = std::find_if(from.at, end, [](char next) { return next == '\n' || next == '\r'; });
    else
      break;
  }
}

/// Past the closing quote, or at the end of the line if there is none.
const char *Lexer::endOfString(const char *quote) const {
  const char *at = quote + 1;
  for (; at != end && *at != '\n'; ++at) {
    if (*at == '"')
      return at + 1;
    if (*at == '\\' && at + 1 != end && at[1] != '\n')
      ++at;
  }
  return at;
}

const char *Lexer::endOfNumber(const char *start) const {
  const char *at = start + 1;
  while (at != end && (isWordCharacter(*at) ||
                       ((*at == '+' || *at == '-') && llvm::StringRef("eEpP").contains(at[-1]))))
    ++at;
  return at;
}

Token Lexer::scan(Cursor &from) const {
  skipBlanks(from);
  const char *start = from.at;
  Token token{Token::End, from.line, uint32_t(start - from.lineStart + 1), {start, 0}};
  if (start == end)
    return token;
  const llvm::StringRef rest(start, end - start);
  const char first = *start, second = rest.size() > 1 ? start[1] : '\0';
  token.kind = kindOfSigil(first);
  if (token.kind != Token::Punctuation && second == '"') {
    from.at = endOfString(start + 1);
  } else if (token.kind != Token::Punctuation && continuesName(second)) {
    from.at = std::find_if_not(start + 1, end, continuesName);
  } else if (llvm::isAlpha(first) || first == '_') {
    token.kind = Token::Word;
    from.at = std::find_if_not(start, end, isWordCharacter);
  } else if (llvm::isDigit(first) || (first == '-' && llvm::isAlnum(second))) {
    token.kind = Token::Number;
    from.at = endOfNumber(start);
  } else if (first == '"') {
    token.kind = Token::String;
    from.at = endOfString(start);
  } else {
    token.kind = Token::Punctuation;
    from.at += first == '-' && second == '>' ? 2 : first == '.' && rest.starts_with("...") ? 3 : 1;
  }
  token.text = rest.take_front(from.at - start);
  return token;
}

void Lexer::advance() {
  previousLine = current.line;
  if (!stopped)
    current = scan(cursor);
}

Token Lexer::peek(unsigned distance) const {
  Cursor ahead = cursor;
  Token token = current;
  for (; distance != 0 && !stopped; --distance)
    token = scan(ahead);
  return token;
}

Token Lexer::take() {
  const Token token = current;
  advance();
  return token;
}

bool Lexer::accept(llvm::StringRef spelling) {
  if (!current.is(spelling))
    return false;
  advance();
  return true;
}

void Lexer::expect(llvm::StringRef spelling) {
  if (!accept(spelling))
    failExpected("'" + spelling + "'");
}

Token Lexer::expect(Token::Kind kind, llvm::StringRef what) {
  if (!current.is(kind))
    failExpected(what);
  return take();
}

bool Lexer::nextItem(bool &first, llvm::StringRef closer) {
  if (accept(closer))
    return false;
  if (!std::exchange(first, false) && !accept(","))
    failExpected("',' or '" + closer + "'");
  return !stopped;
}

void Lexer::skipGroup() {
  const Token opening = current;
  assert((opening.is("{") || opening.is("[") || opening.is("(")) && "not at an opening bracket");
  const char open = opening.text.front(), close = open == '{' ? '}' : open == '[' ? ']' : ')';
  for (size_t depth = 1; depth != 0;) {
    skipBlanks(cursor);
    if (cursor.at == end)
      return fail(opening, "this '" + opening.text + "' is never closed");
    const char c = *cursor.at;
    cursor.at = c == '"' ? endOfString(cursor.at) : cursor.at + 1;
    depth += size_t(c == open) - size_t(c == close);
  }
  current.line = cursor.line;
  advance();
}

void Lexer::seek(const Token &to) {
  if (stopped)
    return;
  cursor = {to.text.end(), to.text.begin() - (to.column - 1), to.line};
  current = to;
}

llvm::StringRef Lexer::contents(const Token &of) {
  llvm::StringRef rest = of.is(Token::String) ? of.text : of.text.substr(1);
  if (!rest.consume_front("\""))
    return rest;
  if (!rest.contains('\\') && rest.consume_back("\""))
    return rest;
  std::string &text = unescaped.emplace_back();
  while (!rest.empty() && rest.front() != '"') {
    uint8_t byte = rest.front();
    if (!rest.consume_front("\\"))
      rest = rest.drop_front();
    else if (rest.size() >= 2 && llvm::tryGetHexFromNibbles(rest[0], rest[1], byte))
      rest = rest.drop_front(2);
    else if (const size_t which = llvm::StringRef("nt\\\"").find_first_of(rest.take_front());
             which != llvm::StringRef::npos)
      byte = "\n\t\\\""[which], rest = rest.drop_front();
    else
      fail(of, R"(unknown escape in a string; use \n, \t, \\, \" or two hexadecimal digits)");
    text += char(byte);
  }
  if (rest.empty())
    fail(of, "this string is not closed on its line");
  return text;
}

void Lexer::fail(const Token &at, const llvm::Twine &message) {
  if (!stopped)
    diagnostics.error(location(at), message);
  stopped = true;
  current = {};
}

void Lexer::failExpected(const llvm::Twine &what) {
  if (!stopped)
    fail(current, "expected " + what + ", not " + describe(current));
}

} // namespace davit::text
