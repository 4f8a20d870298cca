// Memrefs. Only contiguous ones are read, so a memref is the address of its first element and the
// sizes that its type leaves open: a value of type `{ptr, i64, ...}`.
#pragma once

#include "ir/import/OpReader.h"

namespace davit::importer {

struct MemRef {
  MemRefType type;
  Value address;
  /// One for each dimension.
  llvm::SmallVector<Value, 4> sizes;

  /// The number of elements in all dimensions together.
  Value count(Builder &builder) const;
};

/// Takes apart the op's operand number `index`. After an error it has no address.
MemRef memRefOperand(OpReader &op, size_t index);

} // namespace davit::importer
