// Scanning of MLIR text. The inner loops look characters up in one table and never recurse.
#include "ir/import/Source.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace davit::importer {
namespace {

enum CharacterClass : uint8_t { InWord = 1, EndsPlainRun = 2, MattersToBraces = 4 };

constexpr std::array<uint8_t, 256> characterClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (const char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789_$."))
    classes[static_cast<uint8_t>(c)] |= InWord;
  for (const char c : std::string_view("()[]{}<>\",/=\n\r"))
    classes[static_cast<uint8_t>(c)] |= EndsPlainRun;
  for (const char c : std::string_view("{}\"/"))
    classes[static_cast<uint8_t>(c)] |= MattersToBraces;
  return classes;
}();

bool is(char c, CharacterClass wanted) {
  return (characterClasses[static_cast<uint8_t>(c)] & wanted) != 0;
}

const char *find(const char *at, const char *end, CharacterClass wanted) {
  while (at != end && !is(*at, wanted))
    ++at;
  return at;
}

const char *endOfLine(const char *at, const char *end) {
  return std::find_if(at, end, [](char c) { return c == '\n' || c == '\r'; });
}

bool startsComment(const char *at, const char *end) {
  return end - at > 1 && at[0] == '/' && at[1] == '/';
}

/// Steps over the string literal that opens at `quote`.
const char *endOfString(Source &source, const char *quote, const char *end) {
  for (const char *at = quote + 1; at != end && *at != '\n'; ++at) {
    if (*at == '"')
      return at + 1;
    if (*at == '\\' && at + 1 != end)
      ++at;
  }
  source.fail(quote, "this string has no closing quote");
  return end;
}

char closerOf(char opener) {
  return opener == '(' ? ')' : opener == '[' ? ']' : opener == '{' ? '}' : '>';
}

/// Steps over the brackets that open at `opener`, and all that they hold.
const char *endOfBrackets(Source &source, const char *opener, const char *end) {
  llvm::SmallVector<char, 32> closers{closerOf(*opener)};
  const char *at = opener + 1;
  while ((at = find(at, end, EndsPlainRun)) != end) {
    const char c = *at;
    if (c == '"') {
      at = endOfString(source, at, end);
    } else if (startsComment(at, end)) {
      at = endOfLine(at, end);
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      closers.push_back(closerOf(*at++));
    } else if (c == ')' || c == ']' || c == '}' || (c == '>' && at[-1] != '-')) {
      if (c != closers.back()) {
        source.fail(at, "expected '" + Twine(closers.back()) + "'");
        return end;
      }
      ++at;
      closers.pop_back();
      if (closers.empty())
        return at;
    } else {
      ++at;
    }
  }
  source.fail(opener, "this '" + Twine(*opener) + "' is never closed");
  return end;
}

bool isAlias(StringRef spelling) {
  return spelling.size() > 1 && (spelling[0] == '#' || spelling[0] == '!') &&
         spelling.back() != '>' && !spelling.contains('.');
}

} // namespace

void Source::fail(const char *at, const Twine &message) {
  if (!firstError)
    firstError = Error{at, message.str()};
}

std::pair<unsigned, unsigned> Source::position(const char *at) {
  if (at < counted) {
    counted = lineStart = text.begin();
    line = 1;
  }
  while (const void *newline = at == counted ? nullptr : std::memchr(counted, '\n', at - counted)) {
    counted = lineStart = static_cast<const char *>(newline) + 1;
    ++line;
  }
  counted = at;
  return {line, static_cast<unsigned>(at - lineStart) + 1};
}

const char *Source::endOfBraces(const char *brace) {
  // Shorter ones, which are mostly property lists, are cheaper to scan again than to remember.
  constexpr std::ptrdiff_t worthRemembering = 512;
  assert(*brace == '{' && "not at an opening brace");
  if (const char *known = braceEnds.lookup(brace))
    return known;
  const char *end = text.end();
  llvm::SmallVector<const char *, 16> open;
  for (const char *at = brace; (at = find(at, end, MattersToBraces)) != end;) {
    if (*at == '"') {
      at = endOfString(*this, at, end);
    } else if (*at == '/') {
      at = startsComment(at, end) ? endOfLine(at, end) : at + 1;
    } else if (*at == '{') {
      open.push_back(at++);
    } else {
      const char *opener = open.pop_back_val();
      if (++at - opener > worthRemembering)
        braceEnds[opener] = at;
      if (open.empty())
        return at;
    }
  }
  fail(open.back(), "this '{' is never closed");
  return end;
}

void Source::defineAlias(StringRef name, StringRef value) {
  // An alias of an alias is resolved at once, so there are no chains to follow and no cycles.
  if (!aliases.try_emplace(name, resolve(value)).second)
    fail(name, "alias '" + excerpt(name) + "' is defined twice");
}

StringRef Source::resolve(StringRef spelling) {
  if (!isAlias(spelling))
    return spelling;
  const auto found = aliases.find(spelling);
  if (found != aliases.end())
    return found->second;
  fail(spelling, "alias '" + excerpt(spelling) + "' is not defined");
  return spelling;
}

void Cursor::skipSpace() {
  while (at != end) {
    if (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
      ++at;
    else if (startsComment(at, end))
      at = endOfLine(at, end);
    else
      return;
  }
}

bool Cursor::consume(StringRef token) {
  if (peek() != token.front() || !StringRef(at, end - at).starts_with(token))
    return false;
  at += token.size();
  return true;
}

void Cursor::expect(StringRef token) {
  if (!consume(token))
    fail("expected '" + token + "'");
}

void Cursor::expectEnd() {
  if (!atEnd())
    fail("unexpected '" + excerpt(rest()) + "'");
}

bool Cursor::nextItem(bool &first, char closer) {
  if (consume(closer))
    return false;
  if (!first && !consume(','))
    fail("expected ',' or '" + Twine(closer) + "'");
  first = false;
  return !source.failed();
}

StringRef Cursor::word() {
  const char *start = here();
  while (at != end && is(*at, InWord))
    ++at;
  return {start, static_cast<size_t>(at - start)};
}

StringRef Cursor::identifier(char sigil) {
  const char *start = here();
  expect(sigil);
  while (at != end && (is(*at, InWord) || *at == '-'))
    ++at;
  if (at - start < 2)
    fail("expected a name after '" + Twine(sigil) + "'");
  return {start, static_cast<size_t>(at - start)};
}

uint64_t Cursor::natural() {
  StringRef digits = rest();
  uint64_t value = 0;
  if (digits.consumeInteger(10, value)) {
    fail("expected an integer of at most 64 bits");
    return 0;
  }
  at = digits.begin();
  return value;
}

StringRef Cursor::quoted() {
  if (peek() != '"') {
    fail("expected a string");
    return {at, 0};
  }
  const char *start = at + 1;
  at = endOfString(source, at, end);
  return {start, source.failed() ? 0 : static_cast<size_t>(at - start - 1)};
}

std::string Cursor::string() {
  StringRef spelling = quoted();
  std::string decoded;
  for (size_t plain = 0; (plain = spelling.find('\\')) != StringRef::npos;) {
    decoded.append(spelling.data(), plain);
    spelling = spelling.drop_front(plain + 1);
    uint8_t byte = 0;
    if (spelling.size() > 1 && llvm::tryGetHexFromNibbles(spelling[0], spelling[1], byte)) {
      decoded += static_cast<char>(byte);
      spelling = spelling.drop_front(2);
      continue;
    }
    const char c = spelling.front();
    if (c != 'n' && c != 't' && c != '"' && c != '\\')
      source.fail(spelling.data() - 1, "unknown escape in a string");
    decoded += c == 'n' ? '\n' : c == 't' ? '\t' : c;
    spelling = spelling.drop_front();
  }
  return decoded.append(spelling.data(), spelling.size());
}

StringRef Cursor::item(char stop) {
  const char *start = here();
  while ((at = find(at, end, EndsPlainRun)) != end) {
    const char c = *at;
    if (c == '"')
      at = endOfString(source, at, end);
    else if (c == '(' || c == '[' || c == '{' || c == '<')
      at = endOfBrackets(source, at, end);
    else if (c == ',' || c == stop || (c == '\r' && stop == '\n') || c == ')' || c == ']' ||
             c == '}' || startsComment(at, end) || (c == '>' && (at == start || at[-1] != '-')))
      break;
    else
      ++at;
  }
  const char *last = at;
  while (last != start && llvm::isSpace(last[-1]))
    --last;
  if (last == start)
    fail("expected a type or an attribute");
  return {start, static_cast<size_t>(last - start)};
}

StringRef Cursor::type() {
  const char *start = here();
  consume('!');
  if (word().empty())
    fail("expected a type");
  if (at != end && *at == '<')
    at = endOfBrackets(source, at, end);
  return {start, static_cast<size_t>(at - start)};
}

StringRef Cursor::enclosed(char opener) {
  if (peek() != opener) {
    expect(opener);
    return {at, 0};
  }
  const char *start = at + 1;
  at = endOfBrackets(source, at, end);
  return {start, source.failed() ? 0 : static_cast<size_t>(at - start - 1)};
}

StringRef Cursor::regionBody() {
  if (peek() != '{') {
    expect('{');
    return {at, 0};
  }
  const char *start = at + 1;
  at = std::min(source.endOfBraces(at), end);
  return {start, source.failed() || at == start ? 0 : static_cast<size_t>(at - start - 1)};
}

NestingGuard::NestingGuard(Source &source, unsigned &depth, StringRef at, const char *what)
    : depth(depth) {
  if (++depth > deepestNesting)
    source.fail(at, Twine(what) + " nest more than " + Twine(deepestNesting) + " deep");
}

std::string excerpt(StringRef text) {
  constexpr size_t longest = 60;
  const StringRef start = text.take_front(longest).split('\n').first.rtrim();
  std::string printable;
  for (const char c : start)
    printable += llvm::isPrint(c) ? c : '?';
  return start.size() == longest ? printable + "..." : printable;
}

} // namespace davit::importer
