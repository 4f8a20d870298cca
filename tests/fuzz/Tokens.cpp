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

/// Tokens of one kind start alike and stand after the same character.
bool areAlike(StringRef lhs, StringRef rhs, StringRef text) {
  if (!llvm::isAlpha(lhs[0]) || !llvm::isAlpha(rhs[0]))
    return lhs[0] == rhs[0];
  return lhs.begin() != text.begin() && rhs.begin() != text.begin() &&
         lhs.begin()[-1] == rhs.begin()[-1] && lhs.contains('.') == rhs.contains('.');
}

StringRef replacementFor(StringRef token, llvm::ArrayRef<StringRef> tokens, StringRef text,
                         Random &random) {
  if (llvm::isDigit(token[0]) || token[0] == '-')
    return random.pick(numbers);
  if (llvm::is_contained(types, token))
    return random.pick(types);
  for (int attempt = 0; attempt < 100; ++attempt)
    if (const StringRef other = random.pick(tokens); other != token && areAlike(token, other, text))
      return other;
  return "";
}

std::string mutateLines(StringRef text, Random &random) {
  auto lines = llvm::to_vector(llvm::split(text, '\n'));
  const size_t from = random.below(lines.size());
  const size_t to =
      std::min(lines.size() - 1, random.oneIn(2) ? from + 1 : random.below(lines.size()));
  if (random.oneIn(3))
    lines.erase(lines.begin() + from);
  else if (random.oneIn(2))
    lines.insert(lines.begin() + to, StringRef(lines[from]));
  else
    std::swap(lines[from], lines[to]);
  return llvm::join(lines, "\n");
}

} // namespace

std::string mutateTokens(StringRef text, Random &random) {
  const std::vector<StringRef> tokens = tokensOf(text);
  if (tokens.empty() || random.oneIn(4))
    return mutateLines(text, random);
  const StringRef token = random.pick(tokens);
  const size_t start = token.begin() - text.begin();
  return (text.take_front(start) + replacementFor(token, tokens, text, random) +
          text.drop_front(start + token.size()))
      .str();
}

} // namespace davit::fuzz
