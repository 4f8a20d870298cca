// MPI's derived datatypes, which describe a buffer that a count and a predefined datatype cannot:
// one with gaps, or with more elements than an `int` holds.

#pragma once

#include "lower/core/FunctionLowering.h"

namespace davit::mpi {

/// The most elements that Davit puts into one `int` count when it cuts a large one up.
constexpr int64_t chunkLength = int64_t(1) << 30;

/// Whether an `i64` count is too large for an `int`.
llvm::Value *isLarge(llvm::IRBuilderBase &b, llvm::Value *count);

/// A count that is not large, as an `int`. A negative one stays negative, for MPI to refuse.
llvm::Value *asInt(llvm::IRBuilderBase &b, llvm::Value *count);

/// Makes and commits the datatype of `count` copies of `inner` that start `stride` bytes apart.
/// Both numbers are `i64`.
llvm::Value *repeatDatatype(FunctionLowering &fn, llvm::Value *inner, llvm::Value *count,
                            llvm::Value *stride);

/// MPI keeps the datatype for as long as another datatype or a pending call uses it.
void freeDatatype(FunctionLowering &fn, llvm::Value *datatype);

} // namespace davit::mpi
