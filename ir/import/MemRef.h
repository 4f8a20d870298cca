// A memref becomes a value of type `{ptr, i64, ...}`: the address of its first element, its dynamic
// sizes, and its dynamic strides. The offset is folded into the address, and a memref whose type is
// contiguous stores no strides.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

/// A number for each dimension.
using PerDimension = llvm::SmallVector<Value, 4>;

struct MemRef {
  MemRefType type;
  Value address{};
  PerDimension sizes{};
  /// Empty if the memref is contiguous.
  PerDimension strides{};

  /// The number of elements in all dimensions together.
  Value count(Builder &builder) const;
  /// The strides, computed from the sizes if the memref is contiguous.
  PerDimension allStrides(Builder &builder) const;
  /// Sets the address to new memory on the heap, which `free` releases.
  void allocate(Importer &importer, int64_t alignment = 0);
  /// Copies the elements to a memref of the same shape.
  void copyTo(Builder &builder, const MemRef &to) const;
};

Value multiply(Builder &builder, Value lhs, Value rhs);
Value elementAddress(OpReader &op, const MemRef &memref, llvm::ArrayRef<Value> indices);

/// Turns static numbers into constants, and replaces each dynamic one by the next of `open`.
PerDimension mixedValues(OpReader &op, llvm::ArrayRef<int64_t> numbers, llvm::ArrayRef<Value> open);

/// Takes apart the op's operand number `index`. After an error it has no address.
MemRef memRefOperand(OpReader &op, size_t index);
MemRefType resultMemRef(OpReader &op);
/// Puts a memref together, as a value of the type that `spelling` names.
Value memRefValue(OpReader &op, const MemRef &memref, StringRef spelling);
/// Puts a memref together as the op's one result.
void defineMemRef(OpReader &op, const MemRef &memref);

} // namespace davit::importer
