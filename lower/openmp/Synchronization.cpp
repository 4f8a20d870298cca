// Lowers the constructs that choose a thread or order threads: master, masked, critical, ordered,
// flush and error.

#include "lower/runtime/OpenMPBuilder.h"
#include "lower/scalar/Flags.h"

namespace davit {

void lowerOp(FunctionLowering &fn, MasterOp op) {
  emitMaskedRegion(fn, op, fn.b.getInt32(0), [&] { fn.lowerRegion(op.body()); });
}

void lowerOp(FunctionLowering &fn, MaskedOp op) {
  llvm::Value *thread = fn.integer(fn.take<FilterClause>(op).filter(), fn.b.getInt32Ty());
  emitMaskedRegion(fn, op, thread ? thread : fn.b.getInt32(0), [&] { fn.lowerRegion(op.body()); });
}

void lowerOp(FunctionLowering &fn, CriticalOp op) {
  const auto clause = fn.take<HintClause>(op);
  llvm::Value *hint = clause ? fn.b.getInt32(uint32_t(clause.hint())) : nullptr;
  emitCriticalRegion(fn, op, hint, [&] { fn.lowerRegion(op.body()); });
}

// A simd loop that has an ordered region keeps its lanes in order (see Simd.cpp).
void lowerOp(FunctionLowering &fn, OrderedOp op) {
  const bool lanes = bool(fn.take<SimdLevelClause>(op));
  const bool threads = fn.take<ThreadsLevelClause>(op) || !lanes;
  emitOrderedRegion(fn, op, threads, [&] { fn.lowerRegion(op.body()); });
}

void lowerOp(FunctionLowering &fn, FlushOp op) {
  const MemoryOrder order = fn.take<MemoryOrderClause>(op).memoryOrder();
  if (order == MemoryOrder::None || order == MemoryOrder::SeqCst)
    callRuntime(fn, "__kmpc_flush", sourceLocation(fn, op));
  else if (order != MemoryOrder::Relaxed)
    fn.b.CreateFence(orderingOf(order));
}

void lowerOp(FunctionLowering &fn, ErrorOp op) {
  const unsigned severity = op.severity() == ErrorSeverity::Warning ? 1 : 2;
  callRuntime(fn, "__kmpc_error",
              {sourceLocation(fn, op), fn.b.getInt32(severity), fn.value(op.message())});
}

} // namespace davit
