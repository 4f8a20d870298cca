// The names by which host and image refer to kernels. They depend on the module alone, so they
// repeat from build to build, and they differ between any two modules that can share a program.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/MapVector.h>

namespace davit {

/// A hash that tells the module from others. It is made from the names that only this module may
/// define, or if there are none, from the module's whole text and `salt`.
struct ModuleTag {
  std::string text;
  /// Whether a module with the same tag is a copy of this one, and not a clash.
  bool isOfContents;
};

ModuleTag tagOf(const Module &module, llvm::function_ref<std::string()> salt = {});

/// The target regions among a module's constructs, each with the name of its kernel.
llvm::MapVector<Op, std::string> nameKernels(llvm::ArrayRef<Op> constructs, const ModuleTag &tag);
/// The part of such a name that is the same under any tag.
llvm::StringRef withoutTag(llvm::StringRef kernelName);

} // namespace davit
