// Computes the addresses and the size of the part of a variable that a map names.

#pragma once

#include "lower/core/FunctionLowering.h"
#include "lower/offload/MapTree.h"

namespace davit {

/// All numbers are i64, and all but `count` are in bytes.
struct Section {
  struct Dimension {
    llvm::Value *count, *stride;
  };

  /// The smallest range that covers the section. Its size is 0 if it is empty or absent.
  llvm::Value *begin, *size;
  llvm::Value *elementSize;
  /// From the one that varies fastest.
  llvm::SmallVector<Dimension, 2> dimensions{};
};

/// The address of a pointee's pointer. If the variable is absent, that of a constant null pointer.
llvm::Value *emitPointerAddress(FunctionLowering &fn, MapInfoOp map);
/// The variable's address; for a pointee, the pointer's value.
llvm::Value *emitBase(FunctionLowering &fn, MapInfoOp map);
Section emitSection(FunctionLowering &fn, MapInfoOp map, llvm::Value *base);

/// Whether the section has no gaps, whatever values its bounds take.
bool isAlwaysContiguous(MapInfoOp map);

/// The i64 number of bytes from one address to another.
llvm::Value *emitDistance(FunctionLowering &fn, llvm::Value *from, llvm::Value *to);

/// The i1 that says whether an address is null, as that of an absent argument is.
llvm::Value *emitIsAbsent(FunctionLowering &fn, llvm::Value *address);

/// `address`, which lies in `object`; if that is absent, the address of a zero of the type.
llvm::Value *unlessAbsent(FunctionLowering &fn, llvm::Value *object, llvm::Value *address,
                          llvm::Type *type);

/// `address`, or if that is null, the address of a zero of the type, so that a load is safe.
inline llvm::Value *emitReadable(FunctionLowering &fn, llvm::Value *address, llvm::Type *type) {
  return unlessAbsent(fn, address, address, type);
}

} // namespace davit
