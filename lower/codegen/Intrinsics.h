// LLVM's code generator ends the process on some intrinsics that its verifier accepts. Those that
// have a meaning here are expanded beforehand, and the others become errors.

#pragma once

#include <llvm/Support/Error.h>

namespace llvm {
class Module;
} // namespace llvm

namespace davit {

/// Whether the module needs LLVM's pass for matrices, which is in no default pipeline.
bool usesMatrices(const llvm::Module &module);

/// Comes after the optimizer, which removes many intrinsics itself.
llvm::Error legalizeIntrinsics(llvm::Module &module);

} // namespace davit
