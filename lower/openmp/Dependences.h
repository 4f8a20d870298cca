// The `depend` clause, as the list of records that libomp takes.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

class Dependences {
public:
  Dependences(FunctionLowering &lowering, Op construct);
  explicit operator bool() const { return bool(clause); }

  /// Waits until the sibling tasks that these depend on are complete.
  void wait() const;
  /// Hands the runtime a task to run after those, and perhaps a `follower` to run after the task.
  void submit(llvm::Value *task, llvm::Value *follower = nullptr) const;

  /// An i32, and the address of that many of libomp's records.
  struct Records {
    llvm::Value *count, *first;
  };
  /// The runtime changes the records as it merges them, so each call needs fresh ones.
  /// With `extra`, there is one more, which is `inout` on that address.
  Records emitRecords(llvm::Value *extra = nullptr) const;

private:
  FunctionLowering &fn;
  Op op;
  DependClause clause;
};

} // namespace davit
