// Functions that stand between the generated code and libomp. Each module gets its own copy of
// those that it uses, so a program links nothing of Davit's.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

/// Emits a helper's body, given its parameters, and returns its result, if it has one.
using HelperBody = llvm::function_ref<llvm::Value *(FunctionLowering &, llvm::Argument *)>;
using ProcedureBody = llvm::function_ref<void(FunctionLowering &, llvm::Argument *)>;

std::string helperName(const llvm::Twine &name);

/// The module's helper of that name, which is emitted when it is first asked for. It is never
/// inlined, so that its branches do not add to the cost of optimizing each caller.
llvm::Function *helper(ModuleLowering &module, const llvm::Twine &name, llvm::FunctionType *type,
                       HelperBody body);

/// Calls the helper of that name, whose parameters have the types of these arguments. A null
/// `result` means none.
llvm::CallInst *callHelper(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                           llvm::ArrayRef<llvm::Value *> arguments, HelperBody body);

/// Emits a function of `count` pointers and no result, for a runtime to call back.
llvm::Function *emitProcedure(FunctionLowering &outer, Op op, llvm::StringRef suffix,
                              unsigned count, ProcedureBody body);

/// Whether the link has given one of the assurances of Assurances.h.
llvm::Value *isAssured(FunctionLowering &fn, llvm::StringRef assurance);

/// A kernel may call a function of the host's that has been lowered already, and a GPU has no
/// libomp. This says that there the helper only calls `routine`, or without one returns zero.
void replaceOnGpu(llvm::Function &helper, llvm::StringRef routine = "");

/// Gives `copy` the body that `replaceOnGpu` has chosen for `original`. False if there is none.
bool emitGpuReplacement(const llvm::Function &original, llvm::Function &copy);

} // namespace davit
