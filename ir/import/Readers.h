// The functions that read one kind of op and are used outside their own file.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

// Atomics.cpp
void readAtomicRead(OpReader &op);
void readAtomicUpdate(OpReader &op);
void readAtomicCapture(OpReader &op);

// Initializer.cpp
/// The constant that the body of a global returns. Null if computing it takes more than constants,
/// `insertvalue` and integer arithmetic.
Constant foldInitializer(Importer &importer, StringRef body);

// LlvmOps.cpp
/// The value of an op that has one result and is a constant, an address, zero, undef or poison.
Constant constantOf(Importer &importer, GenericOp &op);
/// LLVM's number for a `#llvm.cconv`.
int64_t callingConvention(Attr convention);
void readConstant(OpReader &op);
void readBranch(OpReader &op);
void readConditionalBranch(OpReader &op);
void readSwitch(OpReader &op);

// Loops.cpp
void readLoopNest(OpReader &op);
void readLoopHandle(OpReader &op);
void readCanonicalLoop(OpReader &op);
void readTile(OpReader &op);
void readUnroll(OpReader &op);

} // namespace davit::importer
