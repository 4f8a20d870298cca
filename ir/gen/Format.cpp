// Turns a format string (see Base.td) into the tokens that the parser and the printer follow.

#include "ir/gen/Model.h"

namespace davit::gen {
namespace {

llvm::StringRef takeWord(llvm::StringRef &rest) {
  const llvm::StringRef word = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(word.size());
  return word;
}

Token takeToken(llvm::StringRef &rest) {
  if (rest.consume_front("$"))
    return {"Field", takeWord(rest).str()};
  if (llvm::isAlpha(rest.front()))
    return {"Word", takeWord(rest).str()};
  static constexpr std::pair<const char *, const char *> marks[] = {
      {"->", "Punctuation"}, {"%:", "TypedArgument"}, {"%", "Argument"}, {"<", "BeginOptional"},
      {">", "EndOptional"},  {"{", "BeginRows"},      {"}", "EndRows"}};
  for (auto [mark, kind] : marks)
    if (rest.consume_front(mark))
      return {kind, mark};
  const llvm::StringRef mark = rest.take_front();
  rest = rest.drop_front();
  return {"Punctuation", mark.str()};
}

} // namespace

std::string compileFormat(FieldGroup &group) {
  std::string open; // the groups that have begun, innermost last
  for (llvm::StringRef rest = group.format; !rest.empty();) {
    const bool space = rest.consume_front(" ");
    // A space that ends a group is kept on the closing token, to be written with the group.
    Token token = takeToken(rest);
    token.spaceBefore = space;
    const bool isField = token.kind == "Field";
    if (isField || llvm::StringRef(token.kind).ends_with("Argument")) {
      auto field = llvm::find_if(group.fields, [&](const Field &candidate) {
        return isField ? candidate.name == token.text : candidate.binds.exists();
      });
      if (field == group.fields.end())
        return "no field for '" + token.text + "'";
      if (field->isList() != llvm::is_contained(open, '{'))
        return "'" + field->name + "' must stand in { } if and only if it is a list";
      token.field = field - group.fields.begin();
      field->required |= isField && !llvm::is_contained(open, '<') && !field->isList();
    } else if (llvm::StringRef(token.kind).starts_with("Begin")) {
      open += token.text;
    } else if (llvm::StringRef(token.kind).starts_with("End")) {
      if (!open.ends_with(token.text == ">" ? '<' : '{'))
        return "unmatched '" + token.text + "'";
      open.pop_back();
    }
    group.tokens.push_back(token);
  }
  return open.empty() ? "" : "unmatched '" + open + "'";
}

} // namespace davit::gen
