// Finds the writes to a variable in emitted code, and makes each record its iteration in a stamp.
//
// The emitted code gets the variable's address from a marker call, whose uses are followed later. A
// closure marks a captured address again on the inside, so the writes of nested tasks and parallel
// regions are found too. A function of the IR that gets the address is lowered a second time, with
// parameters for the stamp and the clock, so that its other callers pay nothing. One of the host's
// is copied to the same end.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// A variable of which each write must set the i64 at `stamp` to the one at `clock`.
struct Watch {
  llvm::Function *marker;
  llvm::Value *address, *stamp, *clock;
  /// Whether the pointers in the variable may lead to more of it.
  bool isDeep;

  /// Returns the address through which the writes will be followed.
  llvm::Value *mark(llvm::IRBuilderBase &b) const;
  /// Returns the address in a form that may go anywhere, since it will not be followed.
  llvm::Value *unmark(FunctionLowering &fn) const;
  /// The watch of `address`. Nothing unless that is a result of `mark`, or an offset from one.
  static std::optional<Watch> of(llvm::Value *address);
};

/// What to pass for `value` to code that only reads through it.
llvm::Value *forReading(FunctionLowering &fn, llvm::Value *value);

llvm::Function *createWatchMarker(FunctionLowering &fn, Op construct);

/// Stamps the writes to all variables that have this marker, and erases it. Returns false if an
/// address also goes where its writes cannot be followed.
bool stampStores(ModuleLowering &module, llvm::Function &marker, bool copiesHostCode);

} // namespace davit
