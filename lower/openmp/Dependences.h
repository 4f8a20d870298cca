// The `depend` clause, as the list of records that libomp takes.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

class Dependences {
public:
  Dependences(FunctionLowering &lowering, Op construct);
  explicit operator bool() const { return bool(clause); }

  /// Waits until the sibling tasks that these depend on are complete.
  void wait() const;
  /// Hands a task to the runtime, to be run once they are.
  void submit(llvm::Value *task) const;

private:
  llvm::SmallVector<llvm::Value *> emitList() const;

  FunctionLowering &fn;
  Op op;
  DependClause clause;
};

} // namespace davit
