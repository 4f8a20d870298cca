// A Fortran type's binding table names all its type-bound procedures, and which of them a kernel
// calls is known only at run time. So one that cannot run on the device must not be a link error.

#pragma once

#include "lower/device/LocatedError.h"

namespace davit {

/// Declares the function of flang's runtime that prints a message and stops the program.
llvm::FunctionCallee declareStop(llvm::Module &module);

/// In all binding tables, replaces each procedure that depends on a missing symbol by a stub that
/// stops with a message.
void stopInUnusableBindings(llvm::Module &module, ProblemFinder problemWith);

} // namespace davit
