// What calling each function of a device module may do, through any depth of calls.

#pragma once

#include "analysis/Summaries.h"
#include "lower/core/InstructionEffects.h"
#include "lower/gpu/DeviceCalls.h"

namespace davit::gpu {

/// Who runs a function when it is called outside any parallel region.
enum class TeamCode : uint8_t {
  None,       ///< It is never called there, or opens no parallel region.
  MainThread, ///< The main thread of a Generic kernel.
  AllThreads, ///< Every thread of an SPMD or Generic-SPMD kernel.
};

class CallEffects {
public:
  explicit CallEffects(llvm::Module &module);

  /// The effects of a definition's body.
  EffectSet inside(const llvm::Function &function) const { return summaries.lookup(&function); }
  /// The effects of an instruction, with those of its callee. A weak callee may run its own body
  /// or an unknown one.
  EffectSet of(const llvm::Instruction &instruction) const;

  bool mayFork(const llvm::Function &function) const {
    return inside(function).hasAny({Effect::Forks, Effect::CallsUnknown});
  }

private:
  Summaries<const llvm::Function *, EffectSet> summaries;
};

/// The callee of a call that is no fork, if the module has its body; otherwise null.
llvm::Function *definedCallee(const llvm::Instruction &instruction);

} // namespace davit::gpu
