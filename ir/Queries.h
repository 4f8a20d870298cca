// Small questions about ops that several layers ask, and that the public headers need not answer.

#pragma once

#include <davit/IR.h>

#include <bit>

namespace davit {

/// Whether any region of the op has a block. A declaration has none.
inline bool hasBody(Op op) {
  for (unsigned i = 0; i < op.regionCount(); ++i)
    if (!op.region(i).empty())
      return true;
  return false;
}

/// Whether the predicate holds for the op, or for any op in its regions at any depth.
inline bool anyOpIn(Op root, llvm::function_ref<bool(Op)> matches) {
  bool found = false;
  root.walk([&](Op op) { found = found || matches(op); });
  return found;
}

inline bool anyOperand(Op op, llvm::function_ref<bool(Value)> matches) {
  bool found = false;
  op.forEachOperand([&](Value operand) { found = found || matches(operand); });
  return found;
}

/// The outermost of the loop wrappers stacked round the op; without any, the op itself.
inline Op topOfComposite(Op op) {
  while (op.parent().has(Trait::LoopWrapper))
    op = op.parent();
  return op;
}

/// Whether the linker may put another definition in the function's place.
inline bool isReplaceable(FuncOp function) {
  return function.linkage() == Linkage::Weak || function.linkage() == Linkage::Linkonce;
}

/// Whether the op has a body, and that body is the one that will run.
inline bool isFinalDefinition(Op op) { return hasBody(op) && !isReplaceable(op.as<FuncOp>()); }

/// Whether the op is a function with a body, or a global with an initializer.
inline bool isDefinition(Op op) {
  return (op.is<FuncOp>() || op.is<GlobalOp>()) && (hasBody(op) || op.as<GlobalOp>().value());
}

/// Null for a call through a pointer.
inline FuncOp calleeOf(CallOp call) {
  return call.module().lookup(call.callee().symbol()).as<FuncOp>();
}

/// The address that a `memcpy`, `memmove` or `memset` writes; null for any other op.
inline Value bulkDestination(Op op) {
  const auto call = op.as<IntrinsicOp>();
  return call.intrinsic().str().starts_with("llvm.mem") ? call.arguments().lookup(0) : Value();
}

/// The address that a `memcpy` reads; null for any other op.
inline Value bulkSource(Op op) {
  const auto call = op.as<IntrinsicOp>();
  return call.intrinsic().str() == "llvm.memcpy" ? call.arguments().lookup(1) : Value();
}

/// The address from which a chain of `gep` ops has made this one. Before verification the chain may
/// be a cycle, which Brent's algorithm detects.
inline Value objectAt(Value address) {
  Value mark;
  for (uint64_t steps = 1; address != mark && address.definingOp().is<GepOp>(); ++steps) {
    if (std::has_single_bit(steps))
      mark = address;
    address = address.definingOp().as<GepOp>().base();
  }
  return address;
}

/// The map that an operand of a clause stands for.
inline MapInfoOp mapOf(Value handle) { return handle.definingOp().as<MapInfoOp>(); }

/// The map types that mean the same as the clause `by_copy`.
inline constexpr MapType copyingTypes = MapType::Private | MapType::Literal | MapType::IsDevicePtr;

/// Whether a map only asks for a copy of its variable.
inline bool isCopied(MapInfoOp map) { return map.byCopy() || has(map.mapType(), copyingTypes); }

} // namespace davit
