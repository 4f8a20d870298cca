// Reads MLIR. docs/import.md says which ops are understood, and what becomes of them.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Adds to `module` the ops of a file in MLIR 22's generic form. Nothing refers to `text`
/// afterwards. The result is not yet verified, and after an error the module is incomplete.
Diagnostics importMlir(Module &module, llvm::StringRef text, llvm::StringRef fileName);

} // namespace davit
