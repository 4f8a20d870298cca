// Calls of libomp and of the other runtimes from a function that is being lowered.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/runtime/RuntimeFunction.h"

#include <llvm/Frontend/OpenMP/OMPConstants.h>

namespace davit {

/// What a source location record says about the call that it is passed to.
enum class Purpose : uint16_t {
  Plain = 0,
  ExplicitBarrier = uint16_t(llvm::omp::OMP_IDENT_FLAG_BARRIER_EXPL),
  ImplicitBarrier = uint16_t(llvm::omp::OMP_IDENT_FLAG_BARRIER_IMPL),
  SectionsBarrier = uint16_t(llvm::omp::OMP_IDENT_FLAG_BARRIER_IMPL_SECTIONS),
  SingleBarrier = uint16_t(llvm::omp::OMP_IDENT_FLAG_BARRIER_IMPL_SINGLE),
  Loop = 0x200, ///< libomp's `KMP_IDENT_WORK_LOOP`, which LLVM's enum lacks.
};

/// Two names and a place, spelled as the runtimes read them.
std::string locationText(llvm::StringRef first, llvm::StringRef second, unsigned line,
                         unsigned column);

/// The runtime's record (`ident_t`) of where the op stands in the source.
llvm::Constant *sourceLocation(FunctionLowering &fn, Op op, Purpose purpose = Purpose::Plain);

/// The runtime's number for the thread, as a part of a FunctionLowering.
struct ThreadId {
  llvm::Value *value = nullptr;
  /// Whether outlining will replace the query by a parameter, so that asking costs nothing.
  bool isFree = false;
};
/// The runtime's number for the thread. Each function asks for it once, on entry.
llvm::Value *globalThreadId(FunctionLowering &fn, Op op);

/// The first two arguments of most functions of the runtime.
struct Caller {
  llvm::Value *location, *thread;
};
Caller callerAt(FunctionLowering &fn, Op op, Purpose purpose = Purpose::Plain);

/// An `omp_*` routine is called through the helper that finds it in LLVM's runtime.
llvm::CallInst *callRuntime(FunctionLowering &fn, RuntimeFunction function,
                            llvm::ArrayRef<llvm::Value *> arguments = {});
/// The same for the many functions whose first two parameters are the location and the thread.
llvm::CallInst *callRuntimeAt(FunctionLowering &fn, Caller caller, RuntimeFunction function,
                              llvm::ArrayRef<llvm::Value *> arguments = {});
inline llvm::CallInst *callRuntimeAt(FunctionLowering &fn, Op op, RuntimeFunction function,
                                     llvm::ArrayRef<llvm::Value *> arguments = {}) {
  return callRuntimeAt(fn, callerAt(fn, op), function, arguments);
}

/// How many threads libomp counts in the team, as an i32.
llvm::Value *teamSize(FunctionLowering &fn);
/// How many parallel regions are round the thread, as an i32.
llvm::Value *nestingLevel(FunctionLowering &fn);

/// Memory for `count` values (null: one) from an allocator (null: ordinary memory), aligned for the
/// type and at least to `align`. With an allocator, it is for one value.
llvm::Value *allocateFrom(FunctionLowering &fn, Op op, llvm::Value *allocator, llvm::Type *type,
                          llvm::Value *count = nullptr, uint64_t align = 0);
/// `type` is the value's if `allocateFrom` was given an allocator, and otherwise null.
void deallocate(FunctionLowering &fn, Op op, llvm::Value *memory, llvm::Type *type = nullptr);

/// Storage for one of the runtime's locks, which starts as zero.
llvm::Type *lockType(FunctionLowering &fn);
void emitLocked(FunctionLowering &fn, Op op, llvm::Value *lock, Emit body);

} // namespace davit
