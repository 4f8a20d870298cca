#include "ir/text/TermParser.h"

#include "ir/FloatNames.h"
#include "ir/Limits.h"
#include "ir/TypeRules.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Error.h>

namespace davit::text {
namespace {

bool isIntegerType(llvm::StringRef word) {
  return word.consume_front("i") && !word.empty() && isNumbering(word);
}

std::optional<LiteralShape::Kind> shapeOfWord(llvm::StringRef word) {
  return llvm::StringSwitch<std::optional<LiteralShape::Kind>>(word)
      .Cases({"true", "false"}, LiteralShape::Boolean)
      .Case("null", LiteralShape::Null)
      .Cases({"inf", "nan", "bits"}, LiteralShape::Float)
      .Cases({"zero", "undef", "poison"}, LiteralShape::Other)
      .Default(std::nullopt);
}

bool isWholeNumber(llvm::StringRef text) {
  text.consume_front("-");
  return text.consume_front("0x") ? llvm::all_of(text, llvm::isHexDigit) : isNumbering(text);
}

} // namespace

bool TermParser::descend() {
  if (++depth > limits::typeDepth)
    lexer.fail(lexer.token(),
               "types and constants nest at most " + llvm::Twine(limits::typeDepth) + " deep");
  return !lexer.failed();
}

// Types.

bool TermParser::atType() const {
  const Token &token = lexer.token();
  if (token.is(Token::Word))
    return token.is("ptr") || isIntegerType(token.text) || floatKindNamed(token.text);
  return token.is(Token::TypeName) || token.is("{") || token.is("<") ||
         (token.is("[") && lexer.peek(2).is("x"));
}

Type TermParser::parseType() {
  if (lexer.token().is(Token::Word))
    return parseWordType();
  if (lexer.token().is(Token::TypeName))
    return parseNamedType();
  const Type type = descend() ? parseCompoundType() : Type();
  --depth;
  return type;
}

Type TermParser::parseWordType() {
  if (!atType())
    lexer.failExpected("a type");
  const Token word = lexer.take();
  if (word.is("ptr")) {
    if (!lexer.accept("<"))
      return module.pointerType();
    const int64_t addressSpace = parseInteger(0, limits::addressSpace);
    lexer.expect(">");
    return module.pointerType(addressSpace);
  }
  if (const std::optional<FloatKind> kind = floatKindNamed(word.text))
    return module.floatType(*kind);
  unsigned bits = 0;
  if (llvm::to_integer(word.text.substr(1), bits, 10) && bits != 0 && bits <= limits::integerBits)
    return module.integerType(bits);
  lexer.fail(word, "an integer type has from 1 to " + llvm::Twine(limits::integerBits) + " bits");
  return {};
}

// The types of dialects have a dot in their names, and aliases have none.
Type TermParser::parseNamedType() {
  const Token token = lexer.take();
  const llvm::StringRef name = lexer.contents(token);
  if (name.contains('.'))
    return module.opaqueType(name);
  Type type = aliases.lookup(name);
  if (seesModulesAliases && !type)
    for (const auto &[alias, meaning] : module.typeAliases())
      type = alias.str() == name ? meaning : type;
  if (!type)
    lexer.fail(token, "the type '" + token.text + "' is not defined");
  return type;
}

Type TermParser::parseCompoundType() {
  if (lexer.accept("["))
    return parseSequenceType(/*isVector=*/false);
  if (lexer.accept("{"))
    return parseStructType(/*packed=*/false);
  if (lexer.accept("<"))
    return lexer.accept("{") ? parseStructType(/*packed=*/true)
                             : parseSequenceType(/*isVector=*/true);
  if (lexer.accept("("))
    return parseFunctionType();
  lexer.failExpected("a type");
  return {};
}

Type TermParser::parseSequenceType(bool isVector) {
  const int64_t size = parseInteger(0);
  lexer.expect("x");
  const Type element = parseType();
  lexer.expect(isVector ? ">" : "]");
  return isVector ? module.vectorType(element, size) : module.arrayType(element, size);
}

Type TermParser::parseStructType(bool packed) {
  llvm::SmallVector<Type, 8> members;
  for (bool first = true; lexer.nextItem(first, "}");)
    members.push_back(parseType());
  if (packed)
    lexer.expect(">");
  return module.structType(members, packed);
}

Type TermParser::parseFunctionType() {
  llvm::SmallVector<Type, 8> parameters;
  bool variadic = false;
  for (bool first = true; !variadic && lexer.nextItem(first, ")");)
    if (!(variadic = lexer.accept("...")))
      parameters.push_back(parseType());
  if (variadic)
    lexer.expect(")");
  return module.functionType(lexer.accept("->") ? parseType() : Type(), parameters, variadic);
}

void TermParser::parseAlias() {
  const Token token = lexer.expect(Token::TypeName, "a name such as '!pair'");
  const llvm::StringRef name = lexer.contents(token);
  if (name.contains('.'))
    lexer.fail(token, "the name of a type alias cannot have a dot");
  lexer.expect("=");
  const Type type = parseType();
  if (!aliases.try_emplace(name, type).second)
    lexer.fail(token, "the type '" + token.text + "' is defined twice");
  if (!lexer.failed())
    module.addTypeAlias(module.name(name), type);
}

// Constants.

bool TermParser::atLiteral() const {
  const Token &token = lexer.token();
  return token.is(Token::Number) || token.is(Token::Symbol) || token.is(Token::String) ||
         (token.is(Token::Word) && shapeOfWord(token.text)) || (token.is("[") && !atType());
}

void TermParser::skipLiteral() {
  if (lexer.token().is("[") || (lexer.take().is("bits") && lexer.token().is("(")))
    lexer.skipGroup();
}

LiteralShape TermParser::shapeOf(const Token &literal) {
  switch (literal.kind) {
  case Token::Number:
    return {isWholeNumber(literal.text) ? LiteralShape::Integer : LiteralShape::Float};
  case Token::Symbol:
    return {LiteralShape::Address, module.symbol(lexer.contents(literal))};
  case Token::String:
    return {LiteralShape::Bytes, {}, lexer.contents(literal).size()};
  default:
    return {shapeOfWord(literal.text).value_or(LiteralShape::Other)};
  }
}

Constant TermParser::parseLiteral(Type type) {
  const Token token = lexer.token();
  if (!type || lexer.failed())
    return {};
  if (token.is(Token::Number) && type.is(Type::Integer) && isWholeNumber(token.text))
    return parseIntegerLiteral(type);
  if (type.is(Type::Float) &&
      (token.is(Token::Number) || shapeOfWord(token.text) == LiteralShape::Float))
    return parseFloatLiteral(type);
  if (type.is(Type::Pointer) && token.is(Token::Symbol))
    return module.address(parseSymbol(), type.addressSpace());
  if (token.is("[") && isAggregate(type))
    return parseAggregate(type);
  if (token.is(Token::String)) {
    const Constant bytes = module.bytes(lexer.contents(lexer.take()));
    if (bytes.type() != type)
      lexer.fail(token, "this string has type " + bytes.type().str() + ", not " + type.str());
    return bytes;
  }
  if (type == module.integerType(1) && (lexer.accept("true") || lexer.accept("false")))
    return module.integer(llvm::APInt(1, token.is("true") ? 1 : 0));
  if (lexer.accept("zero") || (type.is(Type::Pointer) && lexer.accept("null")))
    return module.zero(type);
  if (lexer.accept("undef"))
    return module.undef(type);
  if (lexer.accept("poison"))
    return module.poison(type);
  lexer.failExpected("a constant of type " + type.str());
  return {};
}

/// The number without its sign.
std::optional<llvm::APInt> TermParser::parseMagnitude(const Token &number) {
  llvm::StringRef digits = number.text;
  digits.consume_front("-");
  const unsigned radix = digits.consume_front("0x") ? 16 : 10;
  llvm::APInt magnitude;
  if (digits.size() <= limits::numberLength && !digits.getAsInteger(radix, magnitude))
    return magnitude;
  lexer.fail(number, digits.size() > limits::numberLength ? "this number is too long"
                                                          : "this is not a whole number");
  return std::nullopt;
}

// Takes what fits the type as a signed or as an unsigned number.
Constant TermParser::parseIntegerLiteral(Type type) {
  const Token number = lexer.take();
  const std::optional<llvm::APInt> magnitude = parseMagnitude(number);
  if (!magnitude)
    return {};
  const bool negative = number.text.starts_with("-") && !magnitude->isZero();
  const llvm::APInt bits = magnitude->zextOrTrunc(type.bits());
  if (magnitude->getActiveBits() > type.bits() || (negative && !(-bits).isNegative()))
    lexer.fail(number, "this number does not fit in " + type.str());
  return module.integer(negative ? -bits : bits);
}

Constant TermParser::parseFloatLiteral(Type type) {
  const Token number = lexer.take();
  if (number.is("bits")) {
    lexer.expect("(");
    const Constant bits = parseLiteral(module.integerType(type.bits()));
    if (bits.kind() != Constant::Integer)
      lexer.fail(number, "'bits' takes a number");
    lexer.expect(")");
    return lexer.failed() ? Constant() : module.floating({type.floatSemantics(), bits.integer()});
  }
  if (number.text.size() > limits::numberLength) {
    lexer.fail(number, "this number is too long");
    return {};
  }
  llvm::APFloat value(type.floatSemantics());
  const std::optional<llvm::APFloat::opStatus> status = llvm::expectedToOptional(
      value.convertFromString(number.text, llvm::APFloat::rmNearestTiesToEven));
  if (!status)
    lexer.fail(number, "this is not a floating-point number");
  else if (*status & llvm::APFloat::opOverflow)
    lexer.fail(number, "this number does not fit in " + type.str());
  return module.floating(value);
}

Constant TermParser::parseAggregate(Type type) {
  const Token opening = lexer.take();
  llvm::SmallVector<Constant, 8> elements;
  descend();
  bool tooMany = false;
  for (bool first = true; !tooMany && lexer.nextItem(first, "]");)
    if (!(tooMany = elements.size() == type.size()))
      elements.push_back(parseLiteral(type.member(elements.size())));
  --depth;
  if (tooMany || elements.size() != type.size())
    lexer.fail(opening, "a constant of type " + type.str() + " has " + llvm::Twine(type.size()) +
                            " elements");
  return module.aggregate(type, elements);
}

// The rest.

int64_t TermParser::parseInteger(int64_t lowest, int64_t highest) {
  const Token number = lexer.token();
  if (!number.is(Token::Number) || !isWholeNumber(number.text)) {
    lexer.failExpected("a whole number");
    return lowest;
  }
  lexer.take();
  int64_t value = 0;
  if (llvm::to_integer(number.text, value, number.text.contains('x') ? 0 : 10) && value >= lowest &&
      value <= highest)
    return value;
  lexer.fail(number,
             "expected a number from " + llvm::Twine(lowest) + " to " + llvm::Twine(highest));
  return lowest;
}

Name TermParser::parseString() {
  return module.name(lexer.contents(lexer.expect(Token::String, "a string")));
}

Symbol TermParser::parseSymbol() {
  return module.symbol(lexer.contents(lexer.expect(Token::Symbol, "a symbol such as '@name'")));
}

llvm::StringRef TermParser::parseKey() {
  if (lexer.token().is(Token::Word))
    return lexer.take().text;
  return lexer.contents(lexer.expect(Token::String, "the name of an attribute"));
}

Path TermParser::parsePath() {
  llvm::SmallVector<int64_t> indices;
  lexer.expect("[");
  for (bool first = true; lexer.nextItem(first, "]");)
    indices.push_back(parseInteger());
  return module.path(indices);
}

Attributes TermParser::parseAttributes() {
  llvm::SmallVector<Attribute, 4> list;
  lexer.expect("[");
  for (bool first = true; lexer.nextItem(first, "]");) {
    Attribute &attribute = list.emplace_back(Attribute{module.name(parseKey())});
    if (!lexer.accept("("))
      continue;
    if (lexer.token().is(Token::Number))
      attribute.number = parseInteger();
    else if (lexer.token().is(Token::String))
      attribute.text = parseString();
    else
      attribute.type = parseType();
    lexer.expect(")");
  }
  return module.attributes(list);
}

} // namespace davit::text
