// Memrefs. A memref is the address of its first element, then the sizes that its type leaves open,
// then the strides that it leaves open: a value of type `{ptr, i64, ...}`. The offset is part of
// the address, and a type that shows that there are no gaps needs no strides.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

/// A number for each dimension.
using PerDimension = llvm::SmallVector<Value, 4>;

struct MemRef {
  MemRefType type;
  Value address{};
  PerDimension sizes{};
  /// Empty if there are no gaps.
  PerDimension strides{};

  /// The number of elements in all dimensions together.
  Value count(Builder &builder) const;
  /// The strides, also if there are no gaps.
  PerDimension allStrides(Builder &builder) const;
  /// Sets the address to new memory on the heap, which `free` releases.
  void allocate(Importer &importer, int64_t alignment = 0);
  /// Copies the elements to a memref of the same shape.
  void copyTo(Builder &builder, const MemRef &to) const;
};

Value multiply(Builder &builder, Value lhs, Value rhs);
/// The address `count` elements after `base`.
Value advance(Builder &builder, Type element, Value base, Value count);
Value elementAddress(OpReader &op, const MemRef &memref, llvm::ArrayRef<Value> indices);

/// The numbers as values, with the next of `open` for each that is dynamic.
PerDimension mixedValues(OpReader &op, llvm::ArrayRef<int64_t> numbers, llvm::ArrayRef<Value> open);

/// Takes apart the op's operand number `index`. After an error it has no address.
MemRef memRefOperand(OpReader &op, size_t index);
MemRefType resultMemRef(OpReader &op);
/// Puts a memref together, as a value of the type that `spelling` names.
Value memRefValue(OpReader &op, const MemRef &memref, StringRef spelling);
/// Makes that the op's one result.
void defineMemRef(OpReader &op, const MemRef &memref);

} // namespace davit::importer
