// The reductions that Davit supplies itself, as functions for `MPI_Op_create`: those that an
// implementation gets wrong, and those on a derived datatype, which MPI's own do not take.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit::mpi {

/// How the function is told the number of elements.
enum class Length : uint8_t {
  Int,
  /// An `MPI_Count`, for `MPI_Op_create_c`.
  Large,
  /// An `int` that counts items of the given datatype, each of which may be many elements.
  IntOfDerived
};

/// Whether the ABI's implementations may give a wrong result for the op's reduction.
bool isDistrusted(FunctionLowering &fn, Op op, MpiReduction kind);

llvm::Function *emitCombiner(FunctionLowering &fn, Op op, MpiReduction kind, Length length);

} // namespace davit::mpi
