// LLVM 22 drops a store before a call that `initializes` the variable through one argument, even if
// the callee first reads it through another. The fault needs two earlier pointer arguments: LLVM
// compares the third with the first, and takes the answer for the second's too.
//
// The optimizer infers that attribute by itself, and a host's pipeline is not Davit's to change. So
// the callee gets an empty assumption about the parameter, at which the inference gives up.

#pragma once

#include <llvm/IR/Function.h>

namespace davit {

/// Whether the function has a parameter through which the fault could strike.
bool isOpenToDeadStores(const llvm::Function &function);

/// Keeps a finished function from getting the attribute where it would be dangerous.
void guardAgainstDeadStores(llvm::Function &function);

} // namespace davit
