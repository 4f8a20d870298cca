// The text and the arguments of one mark. The printer spells the ops; this file names their values.

#pragma once

#include "tests/marker/Frame.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace davit::marker {

/// Each op that a mark or a declaration has, as "op", and each of its clauses, as "op clause".
struct Coverage : std::set<std::string> {
  void add(Op op);
};

class MarkText {
public:
  explicit MarkText(Frame &owner) : frame(owner), fn(owner.fn) {}

  /// Appends the op after the maps that it needs, and binds the arguments of its region.
  void add(Op op);
  /// Appends an op whose region is one block of ops without regions, together with that region.
  void addWithBody(Op op);

  Directive directive;

private:
  /// The homes of values, with the constants that they are made of.
  using Homes = llvm::SmallSetVector<llvm::Value *, 8>;

  void append(Op op, llvm::StringRef result = "", llvm::StringRef firstprivates = "");
  void nameOperand(Op user, Value operand);
  std::string pass(llvm::Value *argument);
  Homes usedInside(Op op);
  void bindArguments(Op op, const Homes &used);
  bool mayRebind(Op op, Value variable, const Homes &used);
  std::string firstprivatesOf(Op task, const Homes &used);

  Frame &frame;
  FunctionLowering &fn;
  llvm::DenseMap<Value, std::string> names;
  /// For each slot that keeps a value, what has been read from it for this mark.
  llvm::DenseMap<llvm::Value *, llvm::Value *> loaded;
};

} // namespace davit::marker
