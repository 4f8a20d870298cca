// Turns a marked LLVM module into Davit's IR, and takes the marks out of it once they are lowered.

#pragma once

#include "lower/marks/Terms.h"

namespace davit::marks {

/// Lifts the declarations, the functions that have marks, and all that those call.
void liftModule(Terms &terms);

/// Whether the global is a string of declarations, of any version.
bool isDeclarations(const llvm::GlobalVariable &global);

/// The variables that hold the texts of the module's marks and declarations.
std::vector<llvm::WeakVH> findTexts(llvm::Module &host);

/// Erases the functions that marks call and, unless something else uses them, those variables.
void eraseMarks(llvm::Module &host, llvm::ArrayRef<llvm::WeakVH> texts);

} // namespace davit::marks
