// A combiner of arrays that updates each element by itself needs no lock, if the updates are
// atomic.

#pragma once

#include <llvm/IR/Function.h>

namespace davit::gpu {

/// Makes each `a = a op b` of a combiner atomic, if those are all that it does with memory beside
/// reading descriptors. Otherwise it changes nothing, and returns false.
bool makeUpdatesAtomic(llvm::Function &combiner);

} // namespace davit::gpu
