// What the host's values mean at one place in a function that is being lifted.
//
// A region's own values are forgotten at its end, and so are the new meanings that its clauses have
// given to outer ones.

#pragma once

#include "lower/marks/Terms.h"

#include <llvm/IR/Instructions.h>

namespace davit::marks {

class Scope {
public:
  explicit Scope(Terms &common) : terms(common), b(common.module) {}

  Terms &terms;
  Builder b;

  /// Runs `lift` for a region's body, whose code the debugger finds in `debugScope`.
  void nest(bool isOutlined, llvm::DILocalScope *debugScope, llvm::function_ref<void()> lift);
  void define(llvm::Value *host, Value meaning);
  /// Gives an address a new meaning, also where the region computes it again in the same way,
  /// from variables to which it has not assigned.
  void redefineAddress(llvm::Value *host, Value meaning);
  /// Gives the address a new slot of the current region's, with these contents.
  Value createVariable(llvm::Value *address, Value contents);
  /// A count that grows as instructions are lifted, for `checkLoop`.
  unsigned time() const { return clock; }
  /// Control goes back to where it was at `start`. Reports each address that has been recognized
  /// since, but would be another one in the next round.
  void checkLoop(unsigned start);
  /// Null if the value is not available here.
  Value lookup(llvm::Value *host) const;
  /// Reports `user` if the value is not available here. A constant may take ops.
  Value valueOf(llvm::Value *host, const llvm::Instruction &user);

  /// Builds the instruction's op and defines its value.
  void lift(llvm::Instruction &instruction) { lift(instruction, instruction); }
  /// Keeps a debug record or a lifetime marker for the next op that gets an origin.
  void addNote(decltype(Note::source) source);
  void setOrigin(Op op, Role role, llvm::Value *source = nullptr);

  /// The type of the whole variable at the address; null if it is just some pointer.
  Type variableAt(Value address) const;
  void setVariable(Value address, Type type) { variables[address] = type; }
  /// Notes that a clause has made a private copy of this type; null if it has no recipe.
  void addCopy(Value copy, Value original, Type type);
  /// For a region's copy of a reference, the address that the region has put there.
  llvm::DenseMap<Value, Value> referents;
  /// An `alloca` at the start of the region in which `near` builds, so that it runs only once.
  Value createSlot(const Builder &near, Type type) const;
  Builder builderAtStartOf(Block block) const;
  Builder builderBefore(Op op) const;

private:
  struct Meaning {
    Value value;
    /// How many outlined regions were open where it was defined.
    unsigned outlined = 0;
  };
  struct Computed {
    llvm::Value *address;
    unsigned redefinedAt, recognizedAt = 0;
    /// The latest instruction that has been taken to compute it again.
    const llvm::Instruction *recognized = nullptr;
    /// If set, only this first part of what lies at the address has the new meaning.
    llvm::GetElementPtrInst *part = nullptr;
  };
  /// A copy of a variable's first member or element, whose address may be the variable's own.
  struct FirstPart {
    Value whole;
    llvm::Type *type;
  };
  bool isComputedAgain(const Computed &known, const llvm::Instruction &instruction) const;
  /// The meaning of the address of a load or store, if that accesses such a part; else null.
  Value firstPartAt(const llvm::Instruction &access);
  void checkAssignment(const llvm::Instruction &store, Value address);
  void countStore(llvm::Value *address);
  Value lift(llvm::Instruction &instruction, const llvm::Instruction &user);
  Value constantOf(llvm::Constant &constant, const llvm::Instruction &user);
  Value expand(llvm::Constant &constant, const llvm::Instruction &user);
  bool needsExpansion(llvm::Constant &constant);

  llvm::DenseMap<llvm::Value *, Meaning> meanings;
  std::vector<std::pair<llvm::Value *, Meaning>> hidden;
  /// The redefined addresses that instructions compute, by the value that they start from.
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Computed, 1>> computed;
  std::vector<llvm::Value *> computedRoots;
  /// While there are such addresses, the time of the latest store to each variable.
  llvm::DenseMap<const llvm::Value *, unsigned> lastStores;
  unsigned clock = 0;
  llvm::DenseMap<Value, Type> variables;
  llvm::DenseMap<Value, FirstPart> firstParts;
  llvm::DenseMap<llvm::Constant *, bool> expandable;
  unsigned depth = 0, outlined = 0;
  llvm::DILocalScope *scopeOfCopies = nullptr;
  size_t firstPendingNote = terms.origins.notes.size();
};

} // namespace davit::marks
