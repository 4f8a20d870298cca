#include "ir/text/Draft.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace davit::text {
namespace {

using detail::Word;
using Item = Draft::Item;

std::optional<unsigned> findCase(const FieldInfo &field, const Token &token) {
  const auto found = llvm::find(field.cases, std::string_view(token.text));
  if (!token.is(Token::Word) || found == field.cases.end())
    return std::nullopt;
  return found - field.cases.begin();
}

std::string listCases(const FieldInfo &field) {
  std::string text;
  for (const llvm::StringRef spelling : field.cases)
    if (!spelling.empty())
      text += (text.empty() ? "one of '" : ", '") + spelling.str() + "'";
  return text;
}

class DraftParser {
public:
  DraftParser(TermParser &termParser, Draft &result, bool mayOmit)
      : terms(termParser), draft(result), mayOmitArguments(mayOmit) {}

  void parseOp();

private:
  void parseClauses();
  void parseClause(const ClauseInfo &clause);
  void parseLocation();
  void parseFormat(Format format);
  void implyArgument(unsigned field);
  void parseOptional(Format group, Format after);
  void parseRows(Format row, Format after);
  bool starts(Format format) const;
  bool startsField(const FieldInfo &field) const;
  void parseField(unsigned field);
  Word parsePlain(const FieldInfo &field);
  Word parseCase(const FieldInfo &field);
  Item parseOperand(unsigned field);
  void parseSuccessor(unsigned field);
  void parseSignature(unsigned field);
  void add(Item item);
  void add(unsigned field, Word word) { add({Item::Plain, uint8_t(field), false, 0, word}); }
  const FieldInfo &fieldOf(const FormatToken &token) const {
    return draft.info->fields[firstField + token.field];
  }

  TermParser &terms;
  Lexer &lexer = terms.lexer;
  Draft &draft;
  bool mayOmitArguments;
  unsigned firstField = 0; // of the clause being read
  std::array<uint32_t, 32> lengths{};
};

void DraftParser::parseOp() {
  draft.start = lexer.token();
  draft.location = lexer.location(draft.start);
  if (lexer.token().is(Token::Value)) {
    draft.result = lexer.take();
    lexer.expect("=");
  }
  const Token mnemonic = lexer.expect(Token::Word, "an op");
  draft.info = findOp(mnemonic.text);
  if (!draft.info)
    return lexer.fail(mnemonic, "unknown op '" + mnemonic.text + "'");
  parseFormat(formatOf(draft.info->format));
  parseClauses();
  // Clauses may be written in any order; their arguments are in the order of the fields.
  if (!std::ranges::is_sorted(draft.arguments, {}, &Draft::Argument::field))
    std::ranges::sort(draft.arguments, {}, [](const Draft::Argument &argument) {
      return std::pair(argument.field, argument.name.text.begin());
    });
}

// Clauses may go on over several lines. They end at a word that can only start something else.
void DraftParser::parseClauses() {
  uint64_t seen = 0;
  while (lexer.token().is(Token::Word)) {
    const Token word = lexer.token();
    const std::span<const ClauseInfo> clauses = draft.info->clauses;
    const auto clause =
        std::ranges::find(clauses, std::string_view(word.text), &ClauseInfo::keyword);
    if (lexer.accept("loc")) {
      parseLocation();
      continue;
    }
    if (clause == clauses.end()) {
      if (!lexer.startsLine() && !findOp(word.text) && !regionAt(lexer, *draft.info))
        lexer.fail(word,
                   "'" + llvm::StringRef(draft.info->name) + "' has no clause '" + word.text + "'");
      return;
    }
    if (lexer.startsLine() && (findOp(word.text) || lexer.peek().is(Token::TypeName)))
      return;
    // A clause that is only a list may be written in several parts.
    const auto fields = draft.info->fields.subspan(clause->firstField, clause->fieldCount);
    const auto isMergeable = [](const FieldInfo &field) {
      return field.isList || (field.storage == Storage::Flag && !isKeywordFlag(field));
    };
    const uint64_t bit = uint64_t(1) << (clause - clauses.begin());
    if ((seen & bit) && !llvm::all_of(fields, isMergeable))
      return lexer.fail(word, "the clause '" + word.text + "' is given twice");
    seen |= bit;
    parseClause(*clause);
  }
}

void DraftParser::parseClause(const ClauseInfo &clause) {
  lexer.take();
  firstField = clause.firstField;
  for (unsigned field = firstField; field < firstField + clause.fieldCount; ++field)
    if (isKeywordFlag(draft.info->fields[field]))
      add(field, 1);
  parseFormat(formatOf(clause.format));
}

void DraftParser::parseLocation() {
  lexer.expect("(");
  const Name file = terms.parseString();
  draft.location = {file.str().empty() ? Name() : file};
  if (lexer.accept(":"))
    draft.location.line = terms.parseInteger(0, UINT32_MAX);
  if (lexer.accept(":"))
    draft.location.column = terms.parseInteger(0, UINT32_MAX);
  lexer.expect(")");
}

void DraftParser::parseFormat(Format format) {
  while (!format.empty() && !lexer.failed()) {
    const FormatToken &token = format.consume_front();
    switch (token.kind) {
    case FormatToken::Word:
    case FormatToken::Punctuation:
      if (mayOmitArguments && token.text == "->" && !lexer.token().is("->"))
        implyArgument(firstField + format.consume_front().field);
      else
        lexer.expect(token.text);
      break;
    case FormatToken::Field:
      parseField(firstField + token.field);
      break;
    case FormatToken::Argument:
    case FormatToken::TypedArgument: {
      const Token name = lexer.expect(Token::Value, "a name such as '%x'");
      const bool typed = token.kind == FormatToken::TypedArgument && lexer.accept(":");
      draft.arguments.push_back(
          {uint8_t(firstField + token.field), name, typed ? terms.parseType() : Type()});
      break;
    }
    case FormatToken::BeginOptional:
    case FormatToken::BeginRows: {
      const Format group = takeGroup(format);
      token.kind == FormatToken::BeginRows ? parseRows(group, format)
                                           : parseOptional(group, format);
      break;
    }
    case FormatToken::EndOptional:
    case FormatToken::EndRows:
      break;
    }
  }
}

void DraftParser::implyArgument(unsigned field) {
  const Item &operand = *llvm::find_if(llvm::reverse(draft.items),
                                       [&](const Item &item) { return item.field == field; });
  if (operand.kind != Item::Use)
    lexer.fail(operand.token, "a constant cannot be rebound; pass it as an argument of the mark");
  draft.arguments.push_back({uint8_t(field), operand.token, {}, /*isImplied=*/true});
}

void DraftParser::parseOptional(Format group, Format after) {
  bool present = starts(group);
  // Of two optional parts that begin alike, the second token tells which this is.
  if (present && group[0].kind != FormatToken::Field && after.size() > 1 &&
      after[0].kind == FormatToken::BeginOptional && after[1].text == group[0].text) {
    const Token first = lexer.take();
    present = starts(group.drop_front());
    lexer.seek(first);
  }
  if (present)
    return parseFormat(group);
  // Give each list in the skipped part an absent element, so that a row's lists stay equally long.
  for (const FormatToken &token : group) {
    if (token.kind == FormatToken::BeginRows)
      break;
    if (token.kind == FormatToken::Field && fieldOf(token).isList)
      add(firstField + token.field, 0);
  }
}

void DraftParser::parseRows(Format row, Format after) {
  if (!after.empty() && after[0].kind == FormatToken::Punctuation &&
      lexer.token().is(after[0].text))
    return;
  do
    parseFormat(row);
  while (lexer.accept(","));
}

bool DraftParser::starts(Format format) const {
  switch (format[0].kind) {
  case FormatToken::Field:
    return startsField(fieldOf(format[0]));
  case FormatToken::Argument:
  case FormatToken::TypedArgument:
    return lexer.token().is(Token::Value);
  case FormatToken::BeginOptional:
  case FormatToken::BeginRows:
    return starts(format.drop_front());
  default:
    return lexer.token().is(format[0].text);
  }
}

bool DraftParser::startsField(const FieldInfo &field) const {
  const Token &token = lexer.token();
  switch (field.storage) {
  case Storage::Operand:
  case Storage::Constant:
    return token.is(Token::Value) ? !lexer.peek().is("=") : terms.atLiteral() || terms.atType();
  case Storage::Successor:
    return token.is(Token::Label);
  case Storage::Flag:
    return token.is(field.detail);
  case Storage::Integer:
  case Storage::Positive:
    return token.is(Token::Number);
  case Storage::Enum:
  case Storage::Bits:
    return findCase(field, token).has_value();
  case Storage::String:
    return token.is(Token::String);
  case Storage::Symbol:
    return token.is(Token::Symbol);
  case Storage::Type:
    return terms.atType();
  case Storage::Signature:
    return token.is("(");
  case Storage::Attributes:
  case Storage::Path:
    return token.is("[");
  }
  return false;
}

void DraftParser::add(Item item) {
  assert(item.field < draft.info->fields.size() && "the op has no such field");
  item.index = lengths[item.field]++;
  draft.items.push_back(item);
}

void DraftParser::parseField(unsigned field) {
  switch (draft.info->fields[field].storage) {
  case Storage::Operand:
    return add(parseOperand(field));
  case Storage::Successor:
    return parseSuccessor(field);
  case Storage::Signature:
    return parseSignature(field);
  default:
    return add(field, parsePlain(draft.info->fields[field]));
  }
}

Word DraftParser::parsePlain(const FieldInfo &field) {
  switch (field.storage) {
  case Storage::Flag:
    lexer.expect(field.detail);
    return 1;
  case Storage::Integer:
    return terms.parseInteger();
  case Storage::Positive:
    return terms.parseInteger(1);
  case Storage::Enum:
    return parseCase(field);
  case Storage::Bits: {
    Word bits = 0;
    for (bool more = !lexer.token().is(")"); more; more = lexer.accept(","))
      bits |= Word(1) << parseCase(field);
    return bits;
  }
  case Storage::String:
    return terms.parseString().word();
  case Storage::Symbol:
    return terms.parseSymbol().word();
  case Storage::Constant:
    return terms
        .parseLiteral(terms.atType() || !draft.typeField() ? terms.parseType() : draft.typeField())
        .word();
  case Storage::Attributes:
    return terms.parseAttributes().word();
  case Storage::Path:
    return terms.parsePath().word();
  default:
    return terms.parseType().word();
  }
}

Word DraftParser::parseCase(const FieldInfo &field) {
  const std::optional<unsigned> found = findCase(field, lexer.token());
  if (!found)
    lexer.failExpected(listCases(field));
  lexer.take();
  return found.value_or(0);
}

Item DraftParser::parseOperand(unsigned field) {
  Item item{.kind = Item::Use, .field = uint8_t(field), .token = lexer.token()};
  if (item.token.is(Token::Value)) {
    lexer.take();
  } else if (terms.atLiteral()) {
    item.kind = Item::Literal;
    terms.skipLiteral();
  } else if (terms.atType()) {
    item.kind = Item::Constant;
    const Type type = terms.parseType();
    if (lexer.token().is(Token::Value))
      lexer.fail(item.token, "a value is written without its type");
    item.word = terms.parseLiteral(type).word();
  } else {
    lexer.failExpected("a value or a constant");
  }
  return item;
}

void DraftParser::parseSuccessor(unsigned field) {
  add({.kind = Item::Label,
       .field = uint8_t(field),
       .token = lexer.expect(Token::Label, "a block such as '^next'")});
  if (!lexer.accept("("))
    return;
  uint32_t index = 0;
  for (bool first = true; lexer.nextItem(first, ")");) {
    Item &argument = draft.items.emplace_back(parseOperand(field));
    argument.passedToSuccessor = true;
    argument.index = index++;
  }
}

// A signature also spells the two fields after it: the attributes of parameters and result.
void DraftParser::parseSignature(unsigned field) {
  llvm::SmallVector<Type, 8> parameters;
  bool variadic = false;
  lexer.expect("(");
  for (bool first = true; lexer.nextItem(first, ")");) {
    if ((variadic = lexer.accept("..."))) {
      lexer.expect(")");
      break;
    }
    Token name;
    if (lexer.token().is(Token::Value)) {
      name = lexer.take();
      lexer.expect(":");
    }
    draft.arguments.push_back({uint8_t(field), name});
    parameters.push_back(terms.parseType());
    add(field + 1, lexer.token().is("[") ? terms.parseAttributes().word() : 0);
  }
  const Type result = lexer.accept("->") ? terms.parseType() : Type();
  if (lexer.token().is("["))
    add(field + 2, terms.parseAttributes().word());
  add(field, terms.module.functionType(result, parameters, variadic).word());
}

} // namespace

Type Draft::typeField() const {
  for (const Item &item : items)
    if (const FieldInfo &field = info->fields[item.field];
        field.storage == Storage::Type && field.name == "type")
      return Type::fromWord(item.word);
  return {};
}

Draft parseDraft(TermParser &terms, bool mayOmitArguments) {
  Draft draft;
  DraftParser(terms, draft, mayOmitArguments).parseOp();
  return draft;
}

std::optional<unsigned> regionAt(const Lexer &lexer, const OpInfo &info) {
  const std::string_view name = lexer.token().is("{") ? "body" : lexer.token().text;
  if (info.has(Trait::ManyRegions))
    return name == "body" ? std::optional(0U) : std::nullopt;
  const auto found = std::ranges::find(info.regions, name, &RegionInfo::name);
  return found == info.regions.end() ? std::nullopt
                                     : std::optional(unsigned(found - info.regions.begin()));
}

} // namespace davit::text
