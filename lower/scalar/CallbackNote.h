// A callback may call `lowerInPlace`, which gets nothing but a builder, and the library has no
// global state. So the inner lowering finds the outer one through a note in the LLVM module's named
// metadata, which exists only while the callback runs.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit {

/// The note lasts as long as this object.
class RunningCallback {
public:
  RunningCallback(FunctionLowering &lowering, HostOp host);
  RunningCallback(const RunningCallback &) = delete;
  ~RunningCallback();

  FunctionLowering &fn;
  const HostOp op;
  /// The callback that was emitting into the same module when this one started; null if none.
  RunningCallback *const outer;
  /// 1, unless it runs inside other callbacks of the same module.
  const unsigned depth;
  /// What fragments have added for the callback's code, and the outer lowering has yet to adopt.
  llvm::SmallVector<llvm::WeakVH> ofFragments;

  /// The constructs round the op, innermost first, also those of the fragments round its own.
  llvm::SmallVector<Op> enclosingConstructs() const;
  /// The alignment that the outer lowering knows, if the value is one of the op's operands.
  llvm::Align alignmentOf(const llvm::Value &value) const;

private:
  mutable llvm::DenseMap<const llvm::Value *, Value> operands; ///< Filled when first needed.
};

/// The innermost callback that is emitting into the module right now; null if there is none.
RunningCallback *runningCallback(const llvm::Module &module);

} // namespace davit
