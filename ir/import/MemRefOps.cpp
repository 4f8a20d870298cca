// The part of the `memref` dialect that makes, reads and writes buffers.
#include "ir/import/MemRef.h"

namespace davit::importer {
namespace {

/// Whether new memory can be given the type. If not, that is an error.
bool isAllocatable(OpReader &op, const MemRefType &type) {
  if (!type.isContiguous())
    op.fail("a new memref cannot have gaps; take a 'memref.subview' of a contiguous one");
  return !op.failed();
}

/// The type and sizes of the memref that an `alloc` or `alloca` makes. It has no address yet.
MemRef requested(OpReader &op) {
  op.take("operandSegmentSizes");
  MemRef memref{resultMemRef(op)};
  if (isAllocatable(op, memref.type) &&
      op.hasOperands(llvm::count(memref.type.shape, MemRefType::dynamic)))
    memref.sizes = mixedValues(op, memref.type.shape, op.operands);
  return memref;
}

void readAlloca(OpReader &op) {
  MemRef memref = requested(op);
  AllocaOperands alloca;
  alloca.type = memref.type.element;
  alloca.count = memref.count(op.builder);
  alloca.align = op.take("alignment").natural();
  memref.address = op.builder.createAlloca(alloca);
  defineMemRef(op, memref);
}

void readAlloc(OpReader &op) {
  MemRef memref = requested(op);
  if (op.failed())
    return;
  memref.allocate(op.importer, op.take("alignment").natural());
  defineMemRef(op, memref);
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
  op.complete();
}

void readStore(OpReader &op) {
  const MemRef memref = memRefOperand(op, 1);
  if (op.failed())
    return;
  if (op.operands[0].type() != memref.type.element)
    op.fail("the value is not of the memref's element type");
  op.set("value", op.operands[0]);
  op.set("address", elementAddress(op, memref, llvm::ArrayRef(op.operands).drop_front(2)));
  op.complete();
}

/// Reads a `memref.dim` whose index is the marker for `?`, which is undefined in MLIR. MLIR 22's
/// conversion from `shard` to `mpi` writes that when it means the dynamic dimension.
void readOpenSize(OpReader &op, const MemRef &memref) {
  const llvm::ArrayRef<int64_t> shape = memref.type.shape;
  if (llvm::count(shape, MemRefType::dynamic) != 1)
    return op.fail("MLIR's 'convert-shard-to-mpi' has lost which dimension is meant here; give it "
                   "memrefs with at most one '?' in their shape");
  op.defineResult(memref.sizes[llvm::find(shape, MemRefType::dynamic) - shape.begin()]);
}

void readDim(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  if (!op.hasOperands(2))
    return;
  const Value dimension = op.operands[1];
  if (dimension.integer() == MemRefType::dynamic)
    return readOpenSize(op, memref);
  const auto known = static_cast<uint64_t>(dimension.integer().value_or(0));
  if (known >= memref.sizes.size())
    return op.fail("the memref has no dimension of this number");
  Value size = memref.sizes[known];
  for (size_t other = 1; !dimension.integer() && other < memref.sizes.size(); ++other) {
    const Value isAsked =
        op.builder.createICmp(IntPredicate::Eq, dimension, op.builder.i64(int64_t(other)));
    size = op.builder.createSelect(isAsked, memref.sizes[other], size);
  }
  op.defineResult(size);
}

void readCopy(OpReader &op) {
  const MemRef from = memRefOperand(op, 0), to = memRefOperand(op, 1);
  if (!op.hasOperands(2))
    return;
  if (from.sizes.size() != to.sizes.size() || from.type.element != to.type.element)
    return op.fail("a copy needs two memrefs of one shape and element type");
  from.copyTo(op.builder, to);
}

void readGetGlobal(OpReader &op) {
  MemRef memref{resultMemRef(op)};
  memref.sizes = mixedValues(op, memref.type.shape, {});
  memref.address = op.builder.address(op.require("name").symbol());
  if (op.hasOperands(0) && isAllocatable(op, memref.type))
    defineMemRef(op, memref);
}

/// MLIR's conversion from `shard` to `mpi` leaves the grids behind, with nothing that uses them.
void readGrid(OpReader &op) { op.syntax.properties.ignore({"sym_name", "shape"}); }

void readGlobal(OpReader &op) {
  const MemRefType memref = op.types.readMemRef(op.require("type").spelling());
  if (!isAllocatable(op, memref))
    return;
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
  op.complete(global.state());
}

constexpr OpRule rules[] = {
    {"memref.alloca", OpCode::Alloca, "", readAlloca},
    {"memref.alloc", OpCode::Call, "", readAlloc},
    {"memref.dealloc", OpCode::Call, "", readDealloc},
    {"memref.load", OpCode::Load, "", readLoad},
    {"memref.store", OpCode::Store, "", readStore},
    {"memref.dim", OpCode::ExtractValue, "", readDim},
    {"memref.copy", OpCode::Intrinsic, "", readCopy},
    {"memref.get_global", OpCode::InsertValue, "", readGetGlobal},
    {"memref.global", OpCode::Global, "", readGlobal},
    {"shard.grid", OpCode::Global, "", readGrid},
};

} // namespace

std::span<const OpRule> memRefRules() { return rules; }

} // namespace davit::importer
