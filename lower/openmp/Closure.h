// The values that an outlined body takes from the function round it, and their way there: as
// parameters, or through a record in memory.

#pragma once

#include "lower/openmp/StoreStamps.h"

#include <llvm/ADT/MapVector.h>

namespace davit {

class Closure {
public:
  explicit Closure(FunctionLowering &from) : outer(from) {}

  /// Gives the inside its own copy of each scalar slot that cannot change while the team runs, so
  /// that it can live in a register. This must come first.
  void captureFixedSlots(ParallelOp op);
  /// Passes what the body of an outlined op uses.
  void captureBody(Op op);
  /// Passes what the op's data-sharing clauses name, for a DataSharing on the inside.
  void captureDataSharing(Op op);
  void capture(Value value);
  bool captures(Value value) const { return captured.contains(value) || contents.contains(value); }
  /// Passes a value in a place of its own, and returns the number of that place.
  unsigned add(llvm::Value *value);

  llvm::ArrayRef<llvm::Value *> values() const { return passed; }
  /// Binds the captured values in `inner` to what `arrived` there, place by place.
  void bind(FunctionLowering &inner, llvm::ArrayRef<llvm::Value *> arrived) const;

  llvm::StructType *recordType() const;
  void store(llvm::Value *record) const;
  /// Loads all the places from the record, binds them and returns them.
  llvm::SmallVector<llvm::Value *> load(FunctionLowering &inner, llvm::Value *record) const;

private:
  FunctionLowering &outer;
  llvm::SmallVector<llvm::Value *> passed;
  /// The place of each value; none for one that has folded to a constant.
  llvm::SmallMapVector<Value, std::optional<unsigned>, 8> captured;
  /// The place of each fixed slot's value, or with `slotsByAddress` of its address.
  llvm::SmallMapVector<Value, unsigned, 4> contents;
  bool slotsByAddress = false;
  /// The captures whose writes are stamped. The two places after each hold its stamp and clock.
  llvm::SmallVector<std::pair<Value, Watch>, 0> watched;
};

/// A member's address, as a byte offset: a typed GEP would print the whole record type each time.
llvm::Value *memberAddress(FunctionLowering &fn, llvm::StructType *type, llvm::Value *record,
                           unsigned which);

} // namespace davit
