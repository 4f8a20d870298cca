// The constructs that OpenMPIRBuilder emits. No other file of Davit includes that class.

#pragma once

#include "lower/runtime/Runtime.h"

namespace davit {

// Each of these emits `body` between the runtime's calls.
void emitMaskedRegion(FunctionLowering &fn, Op op, llvm::Value *thread, Emit body);
/// This emits no barrier.
void emitSingleRegion(FunctionLowering &fn, Op op, Emit body);
void emitCriticalRegion(FunctionLowering &fn, CriticalOp op, llvm::Value *hint, Emit body);
void emitOrderedRegion(FunctionLowering &fn, Op op, bool amongThreads, Emit body);

/// A parallel region that is to be emitted into a *carrier*: a small function whose parameters are
/// the region's captures. Outlining takes time for the whole function that it happens in.
struct ParallelRegion {
  ParallelOp op;
  llvm::omp::ProcBindKind procBind;
  /// The parameter that holds the number of threads; null for the default.
  llvm::Value *threads;
  /// For each private variable, a parameter of its own that holds the original.
  llvm::ArrayRef<llvm::Value *> privates;

  /// Emits straight code that prepares the captures, for `body` and `makeCopy`.
  Emit unpack;
  /// Emits the body. It uses the parameters in `privates` as if they were the copies.
  Emit body;
  /// Emits and returns a private variable's copy, which replaces its parameter in the body.
  llvm::function_ref<llvm::Value *(size_t index, llvm::Value *original)> makeCopy;
  /// Whether a slot in the carrier's entry block is the whole team's. Others move to each thread.
  llvm::function_ref<bool(const llvm::Value *)> isShared;
};

/// Emits the region and outlines it. All that remains of the carrier is the start of the team.
void outlineParallel(FunctionLowering &carrier, const ParallelRegion &region);

/// The builder calls a runtime function with whatever type the module declares it with. So if the
/// op would take such a name with another type, or as an internal symbol, this declares it first.
void reserveRuntimeName(ModuleLowering &module, Op op);

} // namespace davit
