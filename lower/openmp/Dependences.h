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
  /// Hands a task to the runtime, to be run once they are.
  void submit(llvm::Value *task) const;
  /// The same, and has `follower` run when the task is complete.
  void submit(llvm::Value *task, llvm::Value *follower) const;

  /// An i32, and the address of that many of libomp's records.
  struct Records {
    llvm::Value *count, *first;
  };
  /// The runtime changes the records as it merges them, so each call needs fresh ones.
  /// With `extra`, there is one more, which is `inout` on that address.
  Records emitRecords(llvm::Value *extra = nullptr) const;

private:
  void submit(llvm::Value *task, Records records) const;

  FunctionLowering &fn;
  Op op;
  DependClause clause;
};

} // namespace davit
