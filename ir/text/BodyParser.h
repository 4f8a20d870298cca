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

} // namespace davit::text
