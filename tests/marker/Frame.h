// The stack slots and the open regions of the function that is being marked.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "tests/marker/Style.h"

#include <davit/Marks.h>

namespace davit::marker {

/// A map or its bounds. These have no value; each mark that needs one repeats it.
inline bool isDescription(Op op) { return op.is<MapInfoOp>() || op.is<MapBoundsOp>(); }

/// Visits the op's operands and, in place of a description, the operands of that.
void forEachInput(Op op, llvm::function_ref<void(Value)> visit);

class Frame {
public:
  explicit Frame(FunctionLowering &lowering);

  FunctionLowering &fn;
  const Style &style;

  // Marks.

  llvm::Value *mark(const Directive &directive, llvm::Type *result);
  /// Begins the region of `innermost`, which is the directive's last op.
  void begin(const Directive &directive, Op innermost);
  llvm::Value *end(llvm::Type *result, llvm::Value *yielded);
  bool isInRegion() const { return !regions.empty(); }
  /// Goes to the end mark of the innermost region if the flag is set.
  void leaveIf(llvm::Value *flag);

  // Slots.

  /// Makes the slot of an `alloca` op belong to the innermost region.
  void place(AllocaOp op);
  /// A new slot of the innermost region. The caller must use it there.
  llvm::AllocaInst *variable(llvm::Type *type);

  // Values.

  /// Gives a value that has just been defined the place where it is kept.
  void keep(Value value);
  /// The slot in which the value is kept; null if it has none.
  llvm::AllocaInst *slotOf(Value value) const { return homes.lookup(value); }
  /// The value's slot or else the value itself, without emitting any code.
  llvm::Value *homeOf(Value value);
  void keepIn(Value value, llvm::AllocaInst *slot);
  /// Makes `value` mean the same as `original`.
  void alias(Value value, Value original);
  llvm::Value *read(Value value);

  /// Adds the scratch slots, which no region declares.
  void finish(FuncOp source);

private:
  struct OpenRegion {
    Op op;
    llvm::CallInst *begin;
    llvm::AllocaInst *id = nullptr;
    llvm::BasicBlock *exit = nullptr;
    llvm::SmallVector<llvm::AllocaInst *> alive{};
  };

  void declare(llvm::AllocaInst *slot, bool isUsedHere);
  bool isUsedInOwnRegion(Value value);

  llvm::SmallVector<OpenRegion> regions;
  llvm::DenseMap<Value, llvm::AllocaInst *> homes;
  llvm::SmallVector<llvm::AllocaInst *> scratch;
  std::optional<llvm::DenseSet<Value>> usedInOwnRegion;
};

} // namespace davit::marker
