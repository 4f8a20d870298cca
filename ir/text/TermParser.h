// Parses the interned things: types, constants, paths and attributes.

#pragma once

#include "ir/text/Grammar.h"
#include "ir/text/Lexer.h"

#include <llvm/ADT/DenseMap.h>

namespace davit::text {

class TermParser {
public:
  TermParser(Module &target, Lexer &tokens) : module(target), lexer(tokens) {}

  bool atType() const;
  Type parseType();
  /// `!name = type`.
  void parseAlias();

  /// Whether a literal starts here, without a type before it.
  bool atLiteral() const;
  void skipLiteral();
  LiteralShape shapeOf(const Token &literal);
  Constant parseLiteral(Type type);

  int64_t parseInteger(int64_t lowest = INT64_MIN, int64_t highest = INT64_MAX);
  Name parseString();
  Symbol parseSymbol();
  /// A word, or any text in quotes.
  llvm::StringRef parseKey();
  Path parsePath();
  Attributes parseAttributes();

  Module &module;
  Lexer &lexer;
  /// Whether the text may use the type aliases that other texts have given the module.
  bool seesModulesAliases = false;

private:
  Type parseWordType();
  Type parseNamedType();
  Type parseCompoundType();
  Type parseSequenceType(bool isVector);
  Type parseStructType(bool packed);
  Type parseFunctionType();
  Constant parseIntegerLiteral(Type type);
  Constant parseFloatLiteral(Type type);
  Constant parseAggregate(Type type);
  std::optional<llvm::APInt> parseMagnitude(const Token &number);
  bool descend();

  llvm::DenseMap<llvm::StringRef, Type> aliases;
  unsigned depth = 0;
};

} // namespace davit::text
