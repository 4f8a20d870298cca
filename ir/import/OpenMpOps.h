// The readers of the `omp` dialect that have files of their own.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

// Atomics.cpp
void readAtomicRead(OpReader &op);
void readAtomicUpdate(OpReader &op);
void readAtomicCapture(OpReader &op);

// Loops.cpp
void readLoopNest(OpReader &op);
void readLoopHandle(OpReader &op);
void readCanonicalLoop(OpReader &op);
void readTile(OpReader &op);
void readUnroll(OpReader &op);

} // namespace davit::importer
