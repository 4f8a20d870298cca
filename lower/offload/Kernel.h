// The inside of a target region, as the code of a function whose parameters follow its signature.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/offload/KernelSignature.h"

namespace davit {

llvm::SmallVector<llvm::Type *> parameterTypes(ModuleLowering &module,
                                               const KernelSignature &signature);

/// Emits the region into `fn` itself, which must be a function of its own.
void emitRegionBody(FunctionLowering &fn, const KernelSignature &signature,
                    llvm::ArrayRef<llvm::Value *> parameters);

/// Emits the region into a new function, and a call of it on the machine that `fn` runs on.
void emitRegionCall(FunctionLowering &fn, const KernelSignature &signature,
                    llvm::ArrayRef<llvm::Value *> arguments);

} // namespace davit
