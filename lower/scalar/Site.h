// The place in the host's function for which a fragment is lowered.

#pragma once

#include <davit/IR.h>

#include <llvm/IR/IRBuilder.h>

namespace davit {

class RunningCallback;

/// A part of a ModuleLowering, also of a device's. It is empty unless a fragment is being lowered.
struct Site {
  Op fragment{};
  llvm::Function *host = nullptr;
  /// The temporary function whose code will join `host`.
  llvm::Function *staging = nullptr;
  /// The callback in whose code the fragment stands, if it does.
  const RunningCallback *caller = nullptr;
  /// Where the code will go, and the instruction before that, if any.
  llvm::IRBuilderBase::InsertPoint point{};
  const llvm::Instruction *before = nullptr;
  /// How the host's builder emits floating-point arithmetic. The builders of callbacks start so.
  llvm::FastMathFlags fastMath{};
  llvm::MDNode *precision = nullptr;
};

} // namespace davit
