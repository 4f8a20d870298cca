// Keeps debug info true to the function that code has ended up in. The host's callbacks know only
// the scopes of their own function, wherever their code goes.

#pragma once

#include <davit/Types.h>

namespace llvm {
class DILocation;
class DISubprogram;
class Function;
} // namespace llvm

namespace davit {

/// The debug location of `location` in code that `subprogram` describes. Where `current` says the
/// same already it is kept, with its scope.
llvm::DILocation *debugLocation(Location location, llvm::DISubprogram *subprogram,
                                llvm::DILocation *current = nullptr);

/// Moves the locations, variables and labels of other subprograms into the function's own.
void moveScopesIntoOwnSubprogram(llvm::Function &function);

/// Keeps only files, lines and columns, so that the function refers to no other compile unit.
void reduceToLineTable(llvm::Function &function);

} // namespace davit
