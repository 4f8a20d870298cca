// Lifts the body of one of the host's functions: its control flow, and its marks as regions.

#pragma once

#include "lower/marks/Slots.h"

namespace davit::marks {

/// Gives `op`, which declares the function, its body.
void liftBody(llvm::Function &function, FuncOp op, SlotDefault byDefault, Terms &terms);

} // namespace davit::marks
