// Lowers types and constants, each once, and attributes.

#pragma once

#include <davit/IR.h>

#include <llvm/IR/Attributes.h>
#include <llvm/IR/Constants.h>

namespace davit {

class ModuleLowering;

class TypeTable {
public:
  explicit TypeTable(ModuleLowering &owner) : module(owner) {}

  llvm::Type *get(Type source);
  llvm::FunctionType *function(Type source) { return llvm::cast<llvm::FunctionType>(get(source)); }
  llvm::Constant *constant(Constant value);

  /// Lowers `source` to one of the host's own types, such as a named struct, from now on.
  void useHostType(Type source, llvm::Type *host) { types.try_emplace(source.word(), host); }
  void useTypesOf(const TypeTable &host) { types = host.types; }

private:
  ModuleLowering &module;
  llvm::DenseMap<detail::Word, llvm::Type *> types;
  llvm::DenseMap<detail::Word, llvm::Constant *> constants;
};

/// Whether the types differ at most in the names of their structs, which the IR does not keep.
bool haveSameStructure(llvm::Type *lhs, llvm::Type *rhs);

/// IRBuilder folds address arithmetic into constant expressions of any size, which LLVM then walks
/// by recursion and prints as trees. Davit stops the folding at a value for which this holds.
bool isOvergrownConstant(const llvm::Value *value);

/// The attributes of a function or a call, whose result and arguments have the types in `type`.
llvm::AttributeList lowerAttributes(ModuleLowering &module, Op op, llvm::FunctionType *type,
                                    Attributes ofResult, List<Attributes> ofParameters);

} // namespace davit
