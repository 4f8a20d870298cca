// Lowers the constructs that choose a thread or order threads: master, masked, critical, ordered,
// flush and error. OpenMPIRBuilder emits the runtime calls round their bodies.

#include "lower/openmp/Synchronization.h"

#include "lower/openmp/Runtime.h"
#include "lower/scalar/Flags.h"

#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>

namespace davit {
namespace {

using InsertPoint = llvm::OpenMPIRBuilder::InsertPointTy;

/// Calls `create(builder, location, body callback, finalization callback)`, and goes on after the
/// region that it makes.
template <typename Create> void emitInlined(FunctionLowering &fn, Op op, Emit body, Create create) {
  const auto emitBody = [&](InsertPoint, InsertPoint code) {
    emitBuilderBody(fn, code, body);
    return llvm::Error::success();
  };
  const auto finalize = [](InsertPoint) { return llvm::Error::success(); };
  // A team's threads and tasks are given their id, so they need not ask for it here.
  llvm::Value *thread = fn.team ? globalThreadId(fn, op) : fn.threadId;
  llvm::BasicBlock *start = fn.block(op.mnemonic());
  fn.continueIn(start);
  const InsertPoint after = llvm::cantFail(create(openMPBuilderFor(fn, op), emitBody, finalize));
  fn.b.SetInsertPoint(after.getBlock());
  if (llvm::CallInst *query =
          thread && !start->empty() ? findThreadQuery(start->begin()) : nullptr) {
    query->replaceAllUsesWith(thread);
    query->eraseFromParent();
  }
}

void emitMasked(FunctionLowering &fn, Op op, llvm::Value *thread) {
  emitInlined(
      fn, op, [&] { fn.lowerRegion(op.region(0)); },
      [&](llvm::OpenMPIRBuilder &builder, auto body, auto finalize) {
        return builder.createMasked(fn.b, body, finalize, thread);
      });
}

} // namespace

void emitSingle(FunctionLowering &fn, Op op, Emit single) {
  emitInlined(fn, op, single, [&](llvm::OpenMPIRBuilder &builder, auto body, auto finalize) {
    return builder.createSingle(fn.b, body, finalize, /*IsNowait=*/true);
  });
}

void lowerOp(FunctionLowering &fn, MasterOp op) { emitMasked(fn, op, fn.b.getInt32(0)); }

void lowerOp(FunctionLowering &fn, MaskedOp op) {
  const auto filter = fn.take<FilterClause>(op);
  emitMasked(fn, op, filter ? fn.integer(filter.filter(), fn.b.getInt32Ty()) : fn.b.getInt32(0));
}

void lowerOp(FunctionLowering &fn, CriticalOp op) {
  const auto clause = fn.take<HintClause>(op);
  llvm::Value *hint = clause ? fn.b.getInt32(uint32_t(clause.hint())) : nullptr;
  emitInlined(
      fn, op, [&] { fn.lowerRegion(op.body()); },
      [&](llvm::OpenMPIRBuilder &builder, auto body, auto finalize) {
        // The builder knows only the locks that it has made, not those of earlier lowerings.
        const std::string lock = (".gomp_critical_user_" + op.lockName().str() + ".var").str();
        builder.InternalVars[lock] = fn.module.output.getNamedGlobal(lock);
        return builder.createCritical(fn.b, body, finalize, op.lockName().str(), hint);
      });
}

// A simd loop that has an ordered region keeps its lanes in order (see Simd.cpp).
void lowerOp(FunctionLowering &fn, OrderedOp op) {
  const bool lanes = bool(fn.take<SimdLevelClause>(op));
  const bool threads = fn.take<ThreadsLevelClause>(op) || !lanes;
  emitInlined(
      fn, op, [&] { fn.lowerRegion(op.body()); },
      [&](llvm::OpenMPIRBuilder &builder, auto body, auto finalize) {
        return builder.createOrderedThreadsSimd(fn.b, body, finalize, threads);
      });
}

void lowerOp(FunctionLowering &fn, FlushOp op) {
  const MemoryOrder order = fn.take<MemoryOrderClause>(op).memoryOrder();
  if (order == MemoryOrder::None || order == MemoryOrder::SeqCst)
    openMPBuilderFor(fn, op).createFlush(fn.b);
  else if (order != MemoryOrder::Relaxed)
    fn.b.CreateFence(orderingOf(order));
}

void lowerOp(FunctionLowering &fn, ErrorOp op) {
  const unsigned severity = op.severity() == ErrorSeverity::Warning ? 1 : 2;
  callRuntime(fn, "__kmpc_error", nullptr,
              {sourceLocation(fn, op), fn.b.getInt32(severity), fn.value(op.message())});
}

} // namespace davit
