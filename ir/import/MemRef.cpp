#include "ir/import/MemRef.h"

namespace davit::importer {
namespace {

Value bytesOf(Builder &builder, const MemRef &memref) {
  const Module &module = builder.module();
  const Value null = builder.constant(module.zero(module.pointerType()));
  const Value end = builder.createGep(memref.type.element, null, memref.count(builder));
  return builder.createPtrToInt(end, module.integerType(64));
}

Value addressAt(Builder &builder, const MemRef &memref, llvm::ArrayRef<Value> indices) {
  if (indices.empty())
    return memref.address;
  const bool hasGaps = !memref.strides.empty();
  Value offset = hasGaps ? multiply(builder, memref.strides[0], indices[0]) : indices[0];
  for (size_t dimension = 1; dimension < indices.size(); ++dimension) {
    Value index = indices[dimension];
    if (hasGaps)
      index = multiply(builder, memref.strides[dimension], index);
    else
      offset = multiply(builder, offset, memref.sizes[dimension]);
    offset = builder.createAdd(offset, index);
  }
  return builder.createGep(memref.type.element, memref.address, offset);
}

} // namespace

Value multiply(Builder &builder, Value lhs, Value rhs) {
  int64_t product = 0;
  if (lhs.integer() && rhs.integer() && !llvm::MulOverflow(*lhs.integer(), *rhs.integer(), product))
    return builder.i64(product);
  return lhs.integer() == 1 ? rhs : builder.createMul(lhs, rhs);
}

Value elementAddress(OpReader &op, const MemRef &memref, llvm::ArrayRef<Value> indices) {
  if (indices.size() != memref.sizes.size())
    op.fail("expected one index for each dimension");
  return op.failed() ? memref.address : addressAt(op.builder, memref, indices);
}

Value MemRef::count(Builder &builder) const {
  Value count = builder.i64(1);
  for (const Value size : sizes)
    count = multiply(builder, count, size);
  return count;
}

PerDimension MemRef::allStrides(Builder &builder) const {
  if (!strides.empty())
    return strides;
  PerDimension all(sizes.size(), builder.i64(1));
  for (size_t dimension = sizes.size(); dimension-- > 1;)
    all[dimension - 1] = multiply(builder, all[dimension], sizes[dimension]);
  return all;
}

void MemRef::allocate(Importer &importer, int64_t alignment) {
  Builder &builder = importer.builder;
  alignment = std::max<int64_t>(alignment, 16);
  // C wants the size to be a multiple of the alignment.
  Value bytes = bytesOf(builder, *this);
  bytes = builder.createAdd(bytes, builder.i64(alignment - 1));
  bytes = builder.createAnd(bytes, builder.i64(-alignment));
  address = importer.callLibrary("aligned_alloc", importer.module.pointerType(),
                                 {builder.i64(alignment), bytes});
}

void MemRef::copyTo(Builder &builder, const MemRef &to) const {
  if (strides.empty() && to.strides.empty()) {
    builder.createIntrinsic(builder.module().name("llvm.memmove"),
                            {to.address, address, bytesOf(builder, *this), builder.i1(false)});
    return;
  }
  LoopNestOperands loops;
  loops.lowerBounds.assign(sizes.size(), builder.i64(0));
  loops.upperBounds.assign(sizes);
  loops.steps.assign(sizes.size(), builder.i64(1));
  builder.createLoopNest(loops, [&](llvm::ArrayRef<Value> indices) {
    const Value element = builder.createLoad(type.element, addressAt(builder, *this, indices));
    builder.createStore(element, addressAt(builder, to, indices));
  });
}

PerDimension mixedValues(OpReader &op, llvm::ArrayRef<int64_t> numbers,
                         llvm::ArrayRef<Value> open) {
  if (size_t(llvm::count(numbers, MemRefType::dynamic)) != open.size()) {
    op.fail("expected one operand for each size, stride or offset that is left open");
    return PerDimension(numbers.size(), op.builder.i64(0));
  }
  PerDimension values;
  for (const int64_t number : numbers)
    values.push_back(number == MemRefType::dynamic ? open.consume_front() : op.builder.i64(number));
  return values;
}

MemRef memRefOperand(OpReader &op, size_t index) {
  MemRef memref;
  if (index >= op.operands.size()) {
    op.hasOperands(index + 1);
    return memref;
  }
  const StringRef spelling = op.syntax.operandTypes[index];
  memref.type = op.types.readMemRef(spelling);
  if (op.types.read(spelling) != op.operands[index].type())
    op.source.fail(spelling, "the operand is not of this type");
  if (op.failed())
    return memref;
  int64_t next = 0;
  const auto member = [&] {
    return op.builder.createExtractValue(op.operands[index], op.module.path(next++));
  };
  const auto valueOf = [&](int64_t number) {
    return number == MemRefType::dynamic ? member() : op.builder.i64(number);
  };
  memref.address = member();
  memref.sizes = llvm::map_to_vector(memref.type.shape, valueOf);
  memref.strides = llvm::map_to_vector(memref.type.strides, valueOf);
  return memref;
}

MemRefType resultMemRef(OpReader &op) {
  return op.hasResults(1) ? op.types.readMemRef(op.syntax.resultTypes[0]) : MemRefType();
}

Value memRefValue(OpReader &op, const MemRef &memref, StringRef spelling) {
  const MemRefType type = op.types.readMemRef(spelling);
  if (type.shape.size() != memref.sizes.size())
    op.fail("the result must have " + Twine(memref.sizes.size()) + " dimensions");
  if (op.failed())
    return {};
  Value whole = op.builder.constant(op.module.poison(op.types.read(spelling)));
  int64_t next = 0;
  const auto add = [&](Value member) {
    whole = op.builder.createInsertValue(whole, op.module.path(next++), member);
  };
  const auto addOpen = [&](llvm::ArrayRef<int64_t> numbers, llvm::ArrayRef<Value> values) {
    for (const auto [number, value] : llvm::zip_equal(numbers, values))
      if (number == MemRefType::dynamic)
        add(value);
  };
  add(memref.address);
  addOpen(type.shape, memref.sizes);
  if (!type.isContiguous())
    addOpen(type.strides, memref.allStrides(op.builder));
  return whole;
}

void defineMemRef(OpReader &op, const MemRef &memref) {
  if (!op.hasResults(1))
    return;
  if (const Value whole = memRefValue(op, memref, op.syntax.resultTypes[0]))
    op.defineResult(whole);
}

} // namespace davit::importer
