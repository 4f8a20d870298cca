// What the passes over a GPU module emit: calls of the device runtime, and team-shared variables.

#pragma once

#include "lower/core/Values.h"
#include "lower/device/Device.h"
#include "lower/runtime/RuntimeFunction.h"

#include <llvm/IR/Module.h>

namespace davit::gpu {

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
