// The parts of reading the `llvm` dialect that other files share.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

/// The value of an op that has one result and is a constant, an address, zero, undef or poison.
Constant constantOf(Importer &importer, GenericOp &op);

/// LLVM's number for a `#llvm.cconv`.
int64_t callingConvention(Attr convention);

void readConstant(OpReader &op);
void readBranch(OpReader &op);
void readConditionalBranch(OpReader &op);
void readSwitch(OpReader &op);

/// The constant that the body of a global returns. Null if that takes more than constants,
/// `insertvalue` and integer arithmetic.
Constant foldInitializer(Importer &importer, StringRef body);

} // namespace davit::importer
