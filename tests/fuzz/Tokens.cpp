#include "tests/fuzz/Fuzz.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::fuzz {
namespace {

using llvm::StringRef;

constexpr const char *numbers[] = {"0",
                                   "1",
                                   "-1",
                                   "2",
                                   "3",
                                   "7",
                                   "63",
                                   "64",
                                   "65",
                                   "255",
                                   "256",
                                   "65536",
                                   "2147483647",
                                   "2147483648",
                                   "4294967296",
                                   "9223372036854775807",
                                   "-9223372036854775808"};
constexpr const char *types[] = {"i1",  "i7",  "i8",   "i16", "i32", "i64", "i128",
                                 "i99", "f16", "bf16", "f32", "f64", "f80", "f128"};

bool isTokenCharacter(char c) { return llvm::isAlnum(c) || StringRef("_.%@^!#-").contains(c); }

std::vector<StringRef> tokensOf(StringRef text) {
  std::vector<StringRef> tokens;
  while (!(text = text.drop_until(isTokenCharacter)).empty()) {
    tokens.push_back(text.take_while(isTokenCharacter));
    text = text.drop_front(tokens.back().size());
  }
  return tokens;
}

/// The character before a token, which for a word tells its kind.
char before(StringRef token, StringRef text) {
  return token.begin() == text.begin() ? '\n' : token.begin()[-1];
}

StringRef replacementFor(StringRef token, StringRef text, StringRef donor, Random &random) {
  if (llvm::isDigit(token[0]) || token[0] == '-')
    return random.pick(numbers);
  if (llvm::is_contained(types, token))
    return random.pick(types);
  std::vector<StringRef> alike = tokensOf(donor);
  llvm::erase_if(alike, [&](StringRef other) {
    if (!llvm::isAlpha(token[0]) || !llvm::isAlpha(other[0]))
      return token[0] != other[0];
    return before(token, text) != before(other, donor) ||
           token.contains('.') != other.contains('.');
  });
  return alike.empty() ? "" : random.pick(alike);
}

std::string withPart(StringRef text, StringRef part, const llvm::Twine &by) {
  const size_t start = part.begin() - text.begin();
  return (text.take_front(start) + by + text.drop_front(start + part.size())).str();
}

/// From the token to the end of the list item that it stands in, with the comma if there is one.
StringRef itemAt(StringRef token, StringRef text) {
  const char *end = token.begin();
  for (int depth = 0; end != text.end() && (depth != 0 || *end != '\n'); ++end) {
    depth += int(StringRef("([{<").contains(*end)) - int(StringRef(")]}>").contains(*end));
    if (depth < 0 || (depth == 0 && *end == ',' && ++end))
      break;
  }
  return {token.begin(), size_t(end - token.begin())};
}

/// A line of the donor, made to use values of the text.
std::string adoptLine(StringRef text, StringRef donor, Random &random) {
  const StringRef line = random.pick(llvm::to_vector(llvm::split(donor, '\n')));
  std::string adopted = line.str();
  for (const std::vector<StringRef> tokens = tokensOf(line);
       StringRef token : llvm::reverse(tokens))
    if (token[0] == '%' && !line.ltrim().starts_with(token))
      adopted.replace(token.begin() - line.begin(), token.size(),
                      replacementFor(token, line, text, random));
  return adopted;
}

std::string mutateLines(StringRef text, StringRef donor, Random &random) {
  auto lines = llvm::to_vector(llvm::split(text, '\n'));
  const size_t from = random.below(lines.size());
  const size_t to =
      std::min(lines.size() - 1, random.oneIn(2) ? from + 1 : random.below(lines.size()));
  const std::string added = text == donor ? lines[from].str() : adoptLine(text, donor, random);
  if (text != donor || random.oneIn(3))
    lines.insert(lines.begin() + to, added);
  else if (random.oneIn(2))
    lines.erase(lines.begin() + from);
  else
    std::swap(lines[from], lines[to]);
  return llvm::join(lines, "\n");
}

} // namespace

std::string mutateTokens(StringRef text, StringRef donor, Random &random) {
  const std::vector<StringRef> tokens = tokensOf(text), offered = tokensOf(donor);
  if (tokens.empty() || offered.empty() || random.oneIn(4))
    return mutateLines(text, donor, random);
  const StringRef token = random.pick(tokens), item = itemAt(token, text);
  switch (random.below(8)) {
  case 0:
    return withPart(text, item, "");
  case 1:
    return withPart(text, item, item.rtrim(',') + ", " + item);
  case 2:
    return withPart(text, item, itemAt(random.pick(offered), donor).rtrim(',') + ", " + item);
  default:
    return withPart(text, token, replacementFor(token, text, donor, random));
  }
}

} // namespace davit::fuzz
