// A callback may call `lowerInPlace`, which gets nothing but a builder, and the library has no
// global state. So the two lowerings talk through a note in the LLVM module's named metadata, which
// exists only while the callback runs.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

struct RunningCallback {
  /// 1, unless it runs inside other callbacks of the same LLVM module.
  unsigned depth;
  /// The function into which it emits.
  llvm::Function *function;
  /// As in ModuleLowering.
  llvm::StringRef device;
  bool isInsideKernel;
  /// Whether its op's `effects` clause lets it have side effects.
  bool allowsConstructs;
};

/// The outer lowering's side. The note lasts as long as this object.
class CallbackNote {
public:
  CallbackNote(llvm::Module &output, const RunningCallback &callback);
  CallbackNote(const CallbackNote &) = delete;
  ~CallbackNote();

  /// Gives `outer` the errors and globals that fragments have handed over since the last call.
  /// Returns those globals.
  llvm::SmallPtrSet<llvm::GlobalValue *, 8> collect(ModuleLowering &outer, Location origin);

private:
  llvm::NamedMDNode *note;
  llvm::SmallVector<llvm::MDNode *, 1> ofOuterCallback;
};

/// The innermost callback that is emitting into the module right now, if there is one.
std::optional<RunningCallback> runningCallback(const llvm::Module &module);

// A fragment's side. There must be a running callback.
void handToOuterLowering(llvm::Module &module, const Diagnostic &diagnostic);
void handToOuterLowering(llvm::GlobalValue &added);

} // namespace davit
