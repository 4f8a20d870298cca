// LLVM's verifier accepts the intrinsics of every processor, but its code generator ends the
// process on those of another.

#pragma once

#include <llvm/IR/Intrinsics.h>
#include <llvm/TargetParser/Triple.h>

namespace davit {

inline bool isForeign(llvm::Intrinsic::ID id, const llvm::Triple &triple) {
  const llvm::StringRef own = llvm::Triple::getArchTypePrefix(triple.getArch());
  return llvm::Intrinsic::isTargetIntrinsic(id) && !own.empty() &&
         !llvm::Intrinsic::getBaseName(id).starts_with(("llvm." + own + ".").str());
}

} // namespace davit
