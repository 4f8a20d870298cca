// The part of the `memref` dialect that makes, slices, reads and writes buffers.
#include "ir/import/MemRef.h"

#include <llvm/ADT/STLExtras.h>

namespace davit::importer {
namespace {

Value multiply(Builder &builder, Value lhs, Value rhs) {
  int64_t product = 0;
  if (lhs.integer() && rhs.integer() && !llvm::MulOverflow(*lhs.integer(), *rhs.integer(), product))
    return builder.i64(product);
  return lhs.integer() == 1 ? rhs : makeBinary<MulOperands>(builder, lhs, rhs);
}

Value member(Builder &builder, Value aggregate, int64_t index) {
  ExtractValueOperands extract;
  extract.aggregate = aggregate;
  extract.path = builder.module().path(index);
  return builder.create(extract.state()).result();
}

MemRefType resultMemRef(OpReader &op) {
  return op.hasResults(1) ? op.importer.types.readMemRef(op.syntax.resultTypes[0]) : MemRefType();
}

/// Makes the op's result the memref at `address`, with these values for its open sizes.
void defineMemRef(OpReader &op, Value address, llvm::ArrayRef<Value> openSizes) {
  if (op.failed())
    return;
  if (op.resultType().size() != openSizes.size() + 1)
    return op.fail("expected one size for each '?' in the type");
  InsertValueOperands insert;
  insert.aggregate = op.builder.constant(op.module.poison(op.resultType()));
  for (size_t index = 0; index <= openSizes.size(); ++index) {
    insert.path = op.module.path(static_cast<int64_t>(index));
    insert.value = index == 0 ? address : openSizes[index - 1];
    insert.aggregate = op.builder.create(insert.state()).result();
  }
  op.defineResult(insert.aggregate);
}

Value advance(Builder &builder, Type element, Value base, Value count) {
  GepOperands gep;
  gep.type = element;
  gep.base = base;
  gep.indices = {count};
  return builder.create(gep.state()).result();
}

Value elementAddress(OpReader &op, const MemRef &memref, llvm::ArrayRef<Value> indices) {
  if (indices.size() != memref.sizes.size())
    op.fail("expected one index for each dimension");
  if (op.failed() || indices.empty())
    return memref.address;
  Value offset = indices.front();
  for (const auto [index, size] : llvm::drop_begin(llvm::zip(indices, memref.sizes)))
    offset = makeBinary<AddOperands>(op.builder, multiply(op.builder, offset, size), index);
  return advance(op.builder, memref.type.element, memref.address, offset);
}

Value bytesOf(Builder &builder, Type element, Value count) {
  const Module &module = builder.module();
  PtrToIntOperands cast;
  cast.value =
      advance(builder, element, builder.constant(module.zero(module.pointerType())), count);
  cast.type = module.integerType(64);
  return builder.create(cast.state()).result();
}

/// The number of elements that an allocation asks for.
Value allocatedCount(OpReader &op, const MemRefType &type) {
  op.take("operandSegmentSizes");
  Value count = op.builder.i64(1);
  if (!op.hasOperands(llvm::count(type.shape, MemRefType::dynamic)))
    return count;
  llvm::ArrayRef<Value> open = op.operands;
  for (const int64_t size : type.shape)
    count = multiply(op.builder, count,
                     size == MemRefType::dynamic ? open.consume_front() : op.builder.i64(size));
  return count;
}

void readAlloca(OpReader &op) {
  const MemRefType type = resultMemRef(op);
  AllocaOperands alloca;
  alloca.type = type.element;
  alloca.count = allocatedCount(op, type);
  alloca.align = op.take("alignment").natural();
  defineMemRef(op, op.builder.create(alloca.state()).result(), op.operands);
}

void readAlloc(OpReader &op) {
  const MemRefType type = resultMemRef(op);
  Value bytes = bytesOf(op.builder, type.element, allocatedCount(op, type));
  const int64_t alignment = std::max<int64_t>(op.take("alignment").natural(), 16);
  // C wants the size to be a multiple of the alignment.
  bytes = makeBinary<AddOperands>(op.builder, bytes, op.builder.i64(alignment - 1));
  bytes = makeBinary<AndOperands>(op.builder, bytes, op.builder.i64(-alignment));
  defineMemRef(op,
               op.importer.callLibrary("aligned_alloc", op.module.pointerType(),
                                       {op.builder.i64(alignment), bytes}),
               op.operands);
}

void readDealloc(OpReader &op) {
  if (const MemRef memref = memRefOperand(op, 0); op.hasOperands(1))
    op.importer.callLibrary("free", {}, memref.address);
}

void readLoad(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  if (op.failed())
    return;
  op.set("type", memref.type.element);
  op.set("address", elementAddress(op, memref, llvm::ArrayRef(op.operands).drop_front()));
  op.takeProperties();
  op.create();
}

void readStore(OpReader &op) {
  const MemRef memref = memRefOperand(op, 1);
  if (op.failed())
    return;
  if (op.operands[0].type() != memref.type.element)
    op.fail("the value is not of the memref's element type");
  op.set("value", op.operands[0]);
  op.set("address", elementAddress(op, memref, llvm::ArrayRef(op.operands).drop_front(2)));
  op.takeProperties();
  op.create();
}

void readDim(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  if (!op.hasOperands(2))
    return;
  const auto dimension = static_cast<uint64_t>(op.operands[1].integer().value_or(-1));
  if (dimension >= memref.sizes.size())
    return op.fail("expected the constant number of a dimension");
  op.defineResult(memref.sizes[dimension]);
}

void readCast(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  const MemRefType type = resultMemRef(op);
  if (op.hasOperands(1) && type.shape.size() != memref.sizes.size())
    op.fail("a cast must keep the number of dimensions");
  llvm::SmallVector<Value> open;
  for (const auto [size, value] : llvm::zip(type.shape, memref.sizes))
    if (size == MemRefType::dynamic)
      open.push_back(value);
  defineMemRef(op, memref.address, open);
}

// The result's type has the slice's sizes and strides, and is read only if they are contiguous.
void readSubview(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  auto groups = op.segments(4);
  op.syntax.properties.ignore({"static_sizes", "static_strides"});
  resultMemRef(op);
  llvm::SmallVector<Value> offsets;
  for (const int64_t offset : op.require("static_offsets").integers())
    if (offset != MemRefType::dynamic || !groups[1].empty())
      offsets.push_back(offset == MemRefType::dynamic ? groups[1].consume_front()
                                                      : op.builder.i64(offset));
  defineMemRef(op, elementAddress(op, memref, offsets), groups[2]);
}

void readCopy(OpReader &op) {
  const MemRef from = memRefOperand(op, 0), to = memRefOperand(op, 1);
  if (!op.hasOperands(2))
    return;
  IntrinsicOperands copy;
  copy.intrinsic = op.module.name("llvm.memmove");
  copy.arguments = {to.address, from.address,
                    bytesOf(op.builder, from.type.element, from.count(op.builder)),
                    op.builder.i1(false)};
  op.builder.create(copy.state());
}

void readGetGlobal(OpReader &op) {
  resultMemRef(op);
  if (op.hasOperands(0))
    defineMemRef(op, op.builder.address(op.require("name").symbol()), {});
}

void readGlobal(OpReader &op) {
  const MemRefType memref = op.importer.types.readMemRef(op.require("type").spelling());
  int64_t count = 1;
  for (const int64_t size : memref.shape)
    if (size == MemRefType::dynamic || llvm::MulOverflow(count, size, count))
      return op.fail("a global needs a fixed size");
  GlobalOperands global;
  global.name = op.module.symbol(op.require("sym_name").string());
  global.type = op.module.arrayType(memref.element, count);
  if (const Attr value = op.take("initial_value"))
    global.value = value.spelling().empty() ? op.module.zero(global.type)
                                            : op.importer.constants.read(value, global.type);
  if (op.take("sym_visibility").string() == "private" && global.value)
    global.linkage = Linkage::Internal;
  op.state = global.state();
  op.takeProperties();
  op.create();
}

constexpr OpRule rules[] = {
    {"memref.alloca", OpCode::Alloca, "", readAlloca},
    {"memref.alloc", OpCode::Call, "", readAlloc},
    {"memref.dealloc", OpCode::Call, "", readDealloc},
    {"memref.load", OpCode::Load, "", readLoad},
    {"memref.store", OpCode::Store, "", readStore},
    {"memref.dim", OpCode::ExtractValue, "", readDim},
    {"memref.cast", OpCode::InsertValue, "", readCast},
    {"memref.subview", OpCode::Gep, "", readSubview},
    {"memref.copy", OpCode::Intrinsic, "", readCopy},
    {"memref.get_global", OpCode::InsertValue, "", readGetGlobal},
    {"memref.global", OpCode::Global, "", readGlobal},
};

} // namespace

std::span<const OpRule> memRefRules() { return rules; }

Value MemRef::count(Builder &builder) const {
  Value count = builder.i64(1);
  for (const Value size : sizes)
    count = multiply(builder, count, size);
  return count;
}

MemRef memRefOperand(OpReader &op, size_t index) {
  MemRef memref;
  if (index >= op.operands.size()) {
    op.hasOperands(index + 1);
    return memref;
  }
  const StringRef spelling = op.syntax.operandTypes[index];
  memref.type = op.importer.types.readMemRef(spelling);
  if (op.importer.types.read(spelling) != op.operands[index].type())
    op.importer.source.fail(spelling, "the operand is not of this type");
  if (op.failed())
    return memref;
  int64_t next = 0;
  memref.address = member(op.builder, op.operands[index], next++);
  for (const int64_t size : memref.type.shape)
    memref.sizes.push_back(size == MemRefType::dynamic
                               ? member(op.builder, op.operands[index], next++)
                               : op.builder.i64(size));
  return memref;
}

} // namespace davit::importer
