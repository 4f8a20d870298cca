// Calling the GPU device runtime, and declaring variables in team-shared memory.

#pragma once

#include "lower/scalar/Values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace davit::gpu {

/// NVPTX's number for a block's shared memory. On `simt` the device link step gives it meaning.
inline constexpr unsigned teamSharedAddressSpace = 3;

/// Calls a function of runtime-shims/gpu, whose parameters have the types of `arguments`.
inline llvm::CallInst *callDevice(llvm::IRBuilderBase &ir, llvm::StringRef name, llvm::Type *result,
                                  llvm::ArrayRef<llvm::Value *> arguments = {}) {
  llvm::SmallVector<llvm::Type *> parameters;
  for (llvm::Value *argument : arguments)
    parameters.push_back(argument->getType());
  auto *type = llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
  return ir.CreateCall(ir.GetInsertBlock()->getModule()->getOrInsertFunction(name, type),
                       arguments);
}

/// The ordinary address of a new variable, of which each team has its own.
inline llvm::Constant *createTeamVariable(llvm::Module &module, llvm::Type *type,
                                          llvm::Align alignment, const llvm::Twine &name) {
  auto *variable = new llvm::GlobalVariable(
      module, type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
      llvm::UndefValue::get(type), name, nullptr, llvm::GlobalValue::NotThreadLocal,
      teamSharedAddressSpace);
  variable->setAlignment(alignment);
  return llvm::ConstantExpr::getAddrSpaceCast(variable,
                                              llvm::PointerType::get(module.getContext(), 0));
}

} // namespace davit::gpu
