// The steps that all ways of lowering share.

#pragma once

#include "lower/core/ModuleLowering.h"

namespace davit {

/// Sizes and offsets are fixed while lowering, so an LLVM module without a target gets the IR's, or
/// else this machine's. The destructor undoes that unless `keep` has been called.
class TargetChoice {
public:
  TargetChoice(const Module &module, llvm::Module &host, Diagnostics &diagnostics);
  TargetChoice(const TargetChoice &) = delete;
  ~TargetChoice();
  void keep() { chosenFor = nullptr; }

private:
  llvm::Module *chosenFor;
  bool hadTriple, hadLayout;
};

/// Verifies the module, runs the passes that change it, checks it against the LLVM module and
/// analyses it. Returns null after an error. Otherwise nothing changes the IR any more.
std::unique_ptr<ModuleAnalysis> prepareForLowering(Module &module, const llvm::Module &host,
                                                   const LowerOptions &options,
                                                   Diagnostics &diagnostics);

/// The handlers of all ops, and the other hooks of the core.
const Handlers &allHandlers();

} // namespace davit
