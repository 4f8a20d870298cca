// An op as it was written, up to its regions. It is read by following the op's formats, and knows
// no op in particular. Its operands are still names and its literals may still lack their types.

#pragma once

#include "ir/text/TermParser.h"

namespace davit::text {

struct Draft {
  /// A field's value, an element of a list, or an argument of the label before it.
  struct Item {
    enum Kind : uint8_t {
      Plain,    ///< `word` is the value.
      Constant, ///< `word` is a constant.
      Literal,  ///< `token` starts a constant of unknown type.
      Use,      ///< `token` names a value; `word` is for the caller.
      Label,    ///< `token` names a block; `word` is for the caller.
    };
    Kind kind;
    uint8_t field;
    bool passedToSuccessor = false;
    /// The place in the field's list, or among the successor's arguments.
    uint32_t index = 0;
    detail::Word word = 0;
    Token token{};
  };
  /// An argument of the op's first region that is named in the op's own text.
  struct Argument {
    uint8_t field;
    Token name; ///< `End` for a parameter without a name.
    Type type{};
    /// Its `-> %name` was left out, so `name` is the operand that binds it.
    bool isImplied = false;
  };

  const OpInfo *info = nullptr;
  Token start, result;
  Location location;
  llvm::SmallVector<Item, 4> items;
  llvm::SmallVector<Argument, 0> arguments; ///< In the order of the fields.

  /// The op's field `type`, or null.
  Type typeField() const;
};

/// Reads from an op's `%result =`, if any, up to its regions.
Draft parseDraft(TermParser &terms, bool mayOmitArguments = false);

/// The number of the op's region that starts at the current token, if one does.
std::optional<unsigned> regionAt(const Lexer &lexer, const OpInfo &info);

} // namespace davit::text
