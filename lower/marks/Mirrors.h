// The op that is most like one of LLVM's instructions.

#pragma once

#include "lower/marks/Terms.h"

namespace davit::marks {

/// Builds it from the values of `liftedOperandsOf(instruction)`. An instruction that has no
/// counterpart becomes a `host` op, with the effects that it may have. Branches are not for here.
Op createMirror(Builder &b, Terms &terms, const llvm::Instruction &instruction,
                llvm::ArrayRef<Value> operands);

} // namespace davit::marks
