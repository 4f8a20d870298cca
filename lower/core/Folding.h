// IRBuilder folds arithmetic on addresses into constant expressions of any size, which LLVM then
// walks by recursion and prints as trees. Davit stops the folding where one grows large.

#pragma once

#include "ir/Limits.h"

#include <llvm/IR/Constants.h>

namespace davit {

inline bool isOvergrownConstant(const llvm::Value *value) {
  llvm::SmallVector<const llvm::Value *> pending{value};
  for (unsigned operations = 0; !pending.empty();) {
    const llvm::Value *next = pending.pop_back_val();
    if (llvm::isa<llvm::ConstantExpr>(next) && ++operations > limits::operationsInConstant)
      return true;
    if (llvm::isa<llvm::ConstantExpr, llvm::ConstantVector>(next))
      llvm::append_range(pending, llvm::cast<llvm::User>(next)->operand_values());
  }
  return false;
}

} // namespace davit
