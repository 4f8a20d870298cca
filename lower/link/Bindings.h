// A Fortran type's binding table names all its type-bound procedures, and which of them a kernel
// calls is known only at run time. So one that cannot run on the device must not be a link error.

#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

namespace llvm {
class FunctionCallee;
class GlobalObject;
class Module;
} // namespace llvm

namespace davit {

/// Declares the function of flang's runtime that prints a message and stops the program.
llvm::FunctionCallee declareStop(llvm::Module &module);

/// In all binding tables, replaces each procedure that depends on a missing symbol by a stub that
/// stops with a message. `problemWith` says why a symbol is missing, or is empty if it is not.
void stopInUnusableBindings(
    llvm::Module &module, llvm::function_ref<std::string(const llvm::GlobalObject &)> problemWith);

} // namespace davit
