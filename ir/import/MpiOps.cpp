// The `mpi` dialect. A memref becomes an address, a count and an element type. The return code,
// which is an optional first result in MLIR, goes through memory.
#include "ir/import/MemRef.h"

namespace davit::importer {
namespace {

/// An `alloca` for the return code. It goes in the entry block, so a loop does not grow the stack.
Value reserveCode(OpReader &op) {
  const Block block = op.builder.insertionBlock();
  if (const Op first = block.region().entry().front())
    op.builder.setInsertionPointBefore(first);
  const Value address = op.builder.createAlloca(op.module.integerType(32));
  op.builder.setInsertionPointToEnd(block);
  return address;
}

void finishCall(OpReader &op) {
  const bool givesValue = opInfo(op.state.code()).result.kind != TypeRule::None;
  const bool givesCode = op.syntax.resultTypes.size() > (givesValue ? 1 : 0);
  const Value code = givesCode ? reserveCode(op) : Value();
  op.set("retval", code);
  if (op.failed())
    return;
  const Op call = op.builder.create(op.state);
  llvm::SmallVector<Value, 2> results;
  if (givesCode)
    results.push_back(op.builder.createLoad(op.module.integerType(32), code));
  if (givesValue)
    results.push_back(call.result());
  op.defineResults(results);
}

void readCall(OpReader &op) {
  op.takeOperands();
  finishCall(op);
}

void takeElements(OpReader &op, const MemRef &memref, Value count) {
  op.set("type", memref.type.element);
  op.set("isUnsigned", memref.type.isUnsigned);
  op.set("count", count);
}

void readMessage(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  if (op.failed())
    return;
  takeElements(op, memref,
               memref.type.isContiguous() ? memref.count(op.builder) : op.builder.i64(1));
  for (const auto [size, stride] : llvm::zip(memref.sizes, memref.strides)) {
    op.set("repeats", size);
    op.set("strides", stride);
  }
  op.operands[0] = memref.address;
  readCall(op);
}

/// MPI's reductions take no buffer with gaps, so such a one is copied to the heap.
MemRef pack(OpReader &op, const MemRef &memref) {
  if (memref.type.isContiguous())
    return memref;
  MemRef packed = memref;
  packed.type.strides.clear();
  packed.strides.clear();
  packed.allocate(op.importer);
  memref.copyTo(op.builder, packed);
  return packed;
}

void release(OpReader &op, const MemRef &packed, const MemRef &original) {
  if (packed.address != original.address)
    op.importer.callLibrary("free", {}, packed.address);
}

void readAllreduce(OpReader &op) {
  using enum MpiReduction;
  // MLIR's numbering, less `MPI_OP_NULL` and `MPI_REPLACE`, which are not for reductions.
  static constexpr MpiReduction reductions[] = {None, Max, Min,  Sum,  Prod,   Land,  Band,
                                                Lor,  Bor, Lxor, Bxor, Minloc, Maxloc};
  const Attr number = op.require("op");
  const uint32_t index = number.natural();
  if (index == 0 || index >= std::size(reductions))
    return number.fail("'MPI_OP_NULL' and 'MPI_REPLACE' are not reductions");
  const MemRef from = memRefOperand(op, 0), into = memRefOperand(op, 1);
  if (op.failed())
    return;
  if (from.type.element != into.type.element)
    return op.fail("both buffers must have the same element type");
  takeElements(op, from, from.count(op.builder));
  op.set("reduction", reductions[index]);
  // MPI forbids sending from and receiving into one buffer, and offers `MPI_IN_PLACE` instead.
  const bool isInPlace = op.operands[0] == op.operands[1];
  const MemRef sent = isInPlace ? from : pack(op, from), received = pack(op, into);
  op.operands[0] =
      isInPlace ? op.builder.create(OpState(OpCode::MpiInPlace)).result() : sent.address;
  op.operands[1] = received.address;
  readCall(op);
  if (!into.type.isContiguous())
    received.copyTo(op.builder, into);
  release(op, sent, from);
  release(op, received, into);
}

void readRetvalCheck(OpReader &op) {
  const Attr spelled = op.require("errclass");
  StringRef name = spelled.keywords().front();
  name.consume_front("MPI_");
  name.consume_front("ERR_");
  const auto cases = opInfo(OpCode::MpiRetvalCheck).fields[op.field("errorClass")].cases;
  const auto found = llvm::find(cases, name.lower());
  if (found == cases.end())
    return spelled.failUnsupported();
  op.set("errorClass", found - cases.begin());
  op.translate();
}

constexpr OpRule rules[] = {
    {"mpi.init", OpCode::MpiInit, "", readCall},
    {"mpi.finalize", OpCode::MpiFinalize, "", readCall},
    {"mpi.comm_world", OpCode::MpiCommWorld, ""},
    {"mpi.comm_rank", OpCode::MpiCommRank, "comm", readCall},
    {"mpi.comm_size", OpCode::MpiCommSize, "comm", readCall},
    {"mpi.comm_split", OpCode::MpiCommSplit, "comm color key", readCall},
    {"mpi.send", OpCode::MpiSend, "buffer tag peer comm", readMessage},
    {"mpi.recv", OpCode::MpiRecv, "buffer tag peer comm", readMessage},
    {"mpi.isend", OpCode::MpiIsend, "buffer tag peer comm", readMessage},
    {"mpi.irecv", OpCode::MpiIrecv, "buffer tag peer comm", readMessage},
    {"mpi.wait", OpCode::MpiWait, "request", readCall},
    {"mpi.barrier", OpCode::MpiBarrier, "comm", readCall},
    {"mpi.allreduce", OpCode::MpiAllreduce, "sendBuffer recvBuffer comm", readAllreduce},
    {"mpi.retval_check", OpCode::MpiRetvalCheck, "returnCode", readRetvalCheck},
    {"mpi.error_class", OpCode::MpiErrorClass, "returnCode"},
};

} // namespace

std::span<const OpRule> mpiRules() { return rules; }

} // namespace davit::importer
