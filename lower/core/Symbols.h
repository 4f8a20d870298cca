// Lowers functions and globals, and resolves their names against what the LLVM module has. A symbol
// is emitted only once it has been requested, so a device gets just what its kernels reach.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/GlobalObject.h>

#include <deque>

namespace davit {

class ModuleLowering;

class SymbolTable {
public:
  explicit SymbolTable(ModuleLowering &owner) : module(owner) {}

  /// Reports each symbol of the IR that the LLVM module has as something else, or defines too.
  void checkClashes();
  /// The function or global of that name. The first call requests its definition.
  llvm::GlobalValue *get(Symbol name);
  /// The same, but null unless it has been requested already.
  llvm::GlobalValue *lookup(Symbol name) const { return symbols.lookup(name.word()); }
  /// Requests every definition that belongs on the host, but for `except`.
  void requestHostDefinitions(Op except = {});

  /// Emits the oldest requested definition and returns it; null if none is left.
  llvm::GlobalValue *emitNext();
  /// Emits all requested definitions, and those that they request in turn.
  void emitRequested();
  /// Makes the changes that could not be taken back after an error.
  void commit();

private:
  llvm::GlobalValue *declare(Op op);
  void fillSuperseded();

  ModuleLowering &module;
  llvm::DenseMap<detail::Word, llvm::GlobalValue *> symbols;
  std::deque<Op> requested;
  /// Declarations and weak definitions of the host's, which get the IR's definition on success.
  std::vector<std::pair<llvm::GlobalObject *, Symbol>> superseded;
  std::vector<FuncOp> constructors;
};

} // namespace davit
