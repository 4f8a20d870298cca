// The IR's counterparts of LLVM's types, for marks and for fragments.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Type;
} // namespace llvm

namespace davit::marks {

class TypeLifter {
public:
  explicit TypeLifter(const Module &target) : module(target) {}

  /// Null for `void`, and if the IR has no such type.
  Type exact(llvm::Type *type) { return convert(type, 0); }
  /// One of LLVM's types that has been converted to this one, alone or as a part of another.
  llvm::Type *sourceOf(Type type) const { return sources.at(type.word()); }

private:
  Type convert(llvm::Type *type, unsigned depth);
  Type convertParts(llvm::Type *type, unsigned depth);

  const Module &module;
  llvm::DenseMap<llvm::Type *, Type> known;
  llvm::DenseMap<detail::Word, llvm::Type *> sources;
};

} // namespace davit::marks
