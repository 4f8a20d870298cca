// Which functions of a module each call may reach, through pointers too.

#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {

/// The function that the call names, even if with another type; null for a call through a pointer.
llvm::Function *namedCallee(const llvm::CallBase &call);
/// The name of the declared function that the instruction calls; empty if it calls none.
llvm::StringRef libraryCallee(const llvm::Value &instruction);

class CallTargets {
public:
  explicit CallTargets(llvm::Module &module);

  /// A call through a pointer may reach each function of its type whose address is taken.
  llvm::SmallVector<llvm::Function *, 1> of(const llvm::CallBase &call) const;
  llvm::ArrayRef<llvm::CallBase *> callsOf(const llvm::Function &function) const;

private:
  llvm::DenseMap<const llvm::Type *, llvm::SmallVector<llvm::Function *, 1>> addressed;
  llvm::DenseMap<const llvm::Function *, llvm::SmallVector<llvm::CallBase *, 1>> calls;
};

} // namespace davit::gpu
