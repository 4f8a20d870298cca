// Tells the device's Fortran runtime of the program's derived types.

#pragma once

#include <llvm/IR/Module.h>

namespace davit::gpu {

/// Defines the functions that runtime-shims/gpu/fortran/Types.* declare, if they are used.
/// Returns the names of the types' descriptions, in the order in which the device numbers them.
std::vector<std::string> defineFortranTypes(llvm::Module &module);

} // namespace davit::gpu
