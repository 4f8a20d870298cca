// Finds the variables that code accesses atomically, itself or in the functions that it calls.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseSet.h>

namespace davit {

/// The objects whose addresses reach an atomic op: directly, or as arguments of functions that the
/// module defines.
llvm::DenseSet<Value> findAtomicObjects(const Module &module);

} // namespace davit
