// The place in the host's function for which a fragment is lowered.

#pragma once

#include <llvm/IR/FMF.h>
#include <llvm/IR/Function.h>

namespace davit {

/// A part of a ModuleLowering, also of a device's. It is empty unless a fragment is being lowered.
struct Site {
  llvm::Function *host = nullptr;
  /// The temporary function whose code will join `host`.
  llvm::Function *staging = nullptr;
  /// How the host's builder emits floating-point arithmetic. The builders of callbacks start so.
  llvm::FastMathFlags fastMath;
  llvm::MDNode *precision = nullptr;
};

} // namespace davit
