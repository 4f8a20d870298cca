// Parses the regions of one top-level op: scopes, blocks, and the types of literals.
//
// An op is built as soon as it is read. If it names a block or a value that comes later, it is
// built without those fields and put on a waiting list. At the end the waiting ops are completed,
// each after the ops that give its operands their types.

#pragma once

#include "ir/text/Draft.h"

#include <davit/Builder.h>

namespace davit::text {

/// The fields of a draft that has no operands or successors.
OpState plainState(const Draft &draft);

/// Skips an op's regions and returns their number.
unsigned skipRegions(Lexer &lexer, const OpInfo &info);

/// Parses the regions at the current token into `op`, which was made of `draft`.
void parseBody(Builder &builder, TermParser &terms, Op op, const Draft &draft);

/// The owner of a text whose ops join a block that is being built: the text of a mark.
class InlineText {
public:
  /// What `%0`, `%1` and so on mean: before the text, and then at its end. Null is undefined.
  llvm::SmallVector<Value> arguments;
  /// Whether an op that is written without its body opens it, for the rest of the text.
  bool opensBodies = false;

  // These are called in turn for each op that stands in no braces.

  /// May change the names and types of the draft's arguments.
  virtual void prepare(Draft &draft) = 0;
  /// May change the op, whose regions are not made yet.
  virtual void complete(Op op, const Draft &draft) = 0;
  /// The op's body has been opened, and is now the insertion block.
  virtual void open(Op op) = 0;

protected:
  ~InlineText() = default;
};

/// Parses all the remaining tokens as ops, at the builder's insertion point.
void parseInline(Builder &builder, TermParser &terms, InlineText &owner);

} // namespace davit::text
