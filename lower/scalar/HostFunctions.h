// Protects the functions of an embedding compiler from two ways in which LLVM's optimizer breaks
// parallel code: `noalias` on a function that may synchronize (Aliasing.h), and the faulty dead
// store elimination (DeadStores.h). Either may strike far from any construct, in a caller or a
// callee, so every function of the module is looked at.

#pragma once

#include <llvm/IR/Module.h>

namespace davit {

/// Marks a function of the host in which a fragment is being lowered.
inline constexpr llvm::StringLiteral unfinishedKey = "davit.unfinished";

/// Whether the function has a body, to which nothing seems to be missing.
bool isFinished(const llvm::Function &function);

/// For a module that is complete. This also gives back what was taken as a precaution.
void protectAllFunctions(llvm::Module &module);

/// For a module that may still grow: looks at the functions that are new since the last call. One
/// that is not finished yet is taken to need every precaution.
void protectNewFunctions(llvm::Module &module);
/// Whether that has been called, and `protectAllFunctions` not since.
bool awaitsProtection(const llvm::Module &module);

/// Like `protectNewFunctions`, when the code of the new function `staging` is about to join `host`.
void protectForFragment(llvm::Function &host, llvm::Function &staging);

} // namespace davit
