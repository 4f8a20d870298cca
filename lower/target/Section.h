// Where in memory the part of a variable lies that a map names.

#pragma once

#include "lower/FunctionLowering.h"

namespace davit {

/// All numbers are i64, in bytes unless they count.
struct Section {
  struct Dimension {
    llvm::Value *count, *stride;
  };

  /// The variable's address; for a pointee, the pointer's value.
  llvm::Value *base;
  /// The smallest range that covers the section. Its size is 0 if it is empty or `base` is null.
  llvm::Value *begin, *size;
  /// The first element, which with a negative stride is not at `begin`.
  llvm::Value *first, *elementSize;
  /// From the one that varies fastest.
  llvm::SmallVector<Dimension, 2> dimensions{};
};

/// Where the pointer of a pointee's map lies. For an absent variable, where some null pointer does.
llvm::Value *emitPointerAddress(FunctionLowering &fn, MapInfoOp map);
llvm::Value *emitBase(FunctionLowering &fn, MapInfoOp map);
Section emitSection(FunctionLowering &fn, MapInfoOp map);

/// Whether the section has no gaps, whatever values its bounds take.
bool isAlwaysContiguous(MapInfoOp map);
/// The i1 that says whether the section's range has bytes that belong to none of its elements.
llvm::Value *emitHasGaps(FunctionLowering &fn, const Section &section);

/// Emits loops that run `body` for each longest contiguous part of the section.
void emitForEachRun(FunctionLowering &fn, const Section &section,
                    llvm::function_ref<void(llvm::Value *begin, llvm::Value *size)> body);

/// The i1 that says whether an address is null, as that of an absent argument is.
llvm::Value *emitIsAbsent(FunctionLowering &fn, llvm::Value *address);

/// An address from which a `type` can be read: the given one, or if that is null, any.
llvm::Value *emitReadable(FunctionLowering &fn, llvm::Value *address, llvm::Type *type);

} // namespace davit
