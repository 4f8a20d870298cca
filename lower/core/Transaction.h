// What a lowering has added to an LLVM module: it is verified, and removed after an error.

#pragma once

#include "lower/core/ModuleMark.h"

#include <davit/Diagnostics.h>

#include <llvm/ADT/DenseSet.h>

namespace davit {

class Transaction {
public:
  explicit Transaction(llvm::Module &module) : start(module) {}

  /// Adds a new function or global. If LLVM rejects it, the error is reported at `origin`.
  void adopt(llvm::GlobalValue *added, Location origin = {}) {
    created.emplace_back(added, origin);
  }
  /// Keeps what a callback has added, even after an error: the host may hold pointers to it.
  void leaveToHost(llvm::GlobalValue *added) { ofCallbacks.insert(added); }
  /// The module's new functions and variables, other than those left to the host.
  llvm::SmallVector<llvm::GlobalValue *> additions() const;

  /// Verifies a function that has just been emitted, and those adopted since the last call, while
  /// they are still in the processor's cache. `verify` checks again any that fail here.
  void verifyEarly(llvm::GlobalValue &emitted);
  /// Verifies the whole module, for a host that has finished it. That reads the compile unit once,
  /// where `verify` would read it for each function. `verify` checks again if this fails.
  void verifyAtOnce(const llvm::Module &module);
  void verify(Diagnostics &diagnostics, bool ignoringDebugInfo);
  void rollBack();

private:
  ModuleMark start;
  std::vector<std::pair<llvm::WeakVH, Location>> created;
  size_t triedEarly = 0;
  llvm::DenseSet<const llvm::Value *> ofCallbacks, valid;
};

} // namespace davit
