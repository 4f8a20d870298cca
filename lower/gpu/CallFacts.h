// What calling each function of a device module may do, through any depth of calls.

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace davit::gpu {

/// Who runs a function when it is called outside any parallel region.
enum class TeamCode : uint8_t {
  None,       ///< It is never called there, or opens no parallel region.
  MainThread, ///< The main thread of a Generic kernel.
  AllThreads, ///< Every thread of an SPMD or Generic-SPMD kernel.
};

class CallFacts {
public:
  struct Facts {
    bool forks = false;
    bool callsUnknown = false; ///< Through a pointer, or into another file.
    bool hasEffects = false;   ///< Running it twice differs from running it once.
    bool fences = false;

    bool mayFork() const { return forks || callsUnknown; }
    bool operator==(const Facts &) const = default;
  };

  explicit CallFacts(llvm::Module &module);

  /// Null stands for the callee of an indirect call.
  Facts of(const llvm::Function *function) const;

  /// Whether running `instruction` on every thread differs from running it on one.
  bool hasEffects(const llvm::Instruction &instruction) const;

private:
  Facts ofOwnCode(const llvm::Function &function) const;

  llvm::DenseMap<const llvm::Function *, Facts> facts;
};

/// The stack slot that a store or a memory intrinsic writes, if it can write nothing else.
const llvm::Value *soleObjectWritten(const llvm::Instruction &instruction);

/// Whether `instruction` only informs the optimizer, or keeps the thread's own stack.
bool isBookkeeping(const llvm::Instruction &instruction);

} // namespace davit::gpu
