// Spells the interned things: strings, types, constants, paths and attributes.
//
// A type whose text is long gets an alias. Types share their members, so without that the text
// could be exponentially larger than the IR.

#pragma once

#include "ir/text/Grammar.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <deque>

namespace davit::text {

/// Stands for what lies past a limit on nesting, in IR that does not verify.
constexpr const char *tooDeep = "<too deep>";

void printString(std::string &out, llvm::StringRef text);
/// A name after its sigil, in quotes if it needs them.
void printName(std::string &out, char sigil, llvm::StringRef name);
/// A word, or any other text in quotes.
void printKey(std::string &out, llvm::StringRef key);
void printPath(std::string &out, Path path);
LiteralShape shapeOf(Constant constant);

class TermPrinter {
public:
  explicit TermPrinter(const Module &module);
  /// This one writes every type in full.
  TermPrinter() : abbreviates(false) {}

  llvm::StringRef spell(Type type);
  /// Without its type.
  void printLiteral(std::string &out, Constant constant);
  void printAttributes(std::string &out, Attributes attributes);
  /// The definitions of the aliases so far, each after those that it uses.
  const std::string &aliasDefinitions() const { return definitions; }

private:
  std::string define(llvm::StringRef wish, llvm::StringRef text);

  bool abbreviates = true;
  llvm::DenseMap<detail::Word, Name> wishes; // the module's own alias for a type
  llvm::DenseMap<detail::Word, llvm::StringRef> spellings;
  std::deque<std::string> texts;
  llvm::StringSet<> taken, reserved;
  unsigned nextNumber = 0, depth = 0;
  std::string definitions;
};

} // namespace davit::text
