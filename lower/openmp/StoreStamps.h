// Finds the writes to a variable in emitted code, and makes each note when it happened.
//
// A function of the IR that gets the variable's address is lowered once more, with parameters for
// the notes, so that its other callers pay nothing.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

struct StampedVariable {
  llvm::Value *address;
  /// An i64 in memory.
  llvm::Value *stamp;
  /// Whether the pointers in the variable may lead to more of it.
  bool isDeep = false;
};

/// Makes each write to one of the variables set its stamp to the i64 at `clock`. Returns false if
/// an address also goes where its writes cannot be followed.
bool stampStores(FunctionLowering &fn, llvm::ArrayRef<StampedVariable> variables,
                 llvm::Value *clock);

} // namespace davit
