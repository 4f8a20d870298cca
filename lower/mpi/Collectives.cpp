// Lowers the MPI ops in which all ranks of a communicator take part. Where the C binding wants a
// count and a datatype for each direction, the op's one count and type serve both.

#include "lower/mpi/Call.h"

namespace davit {

using mpi::Call;

namespace {

template <typename ReducingOp>
Call reducing(FunctionLowering &fn, ReducingOp op, llvm::StringRef function) {
  Call call(fn, op, function);
  call.value(op.sendBuffer()).value(op.recvBuffer()).count(op.count());
  return call.datatype().reduction(op.reduction());
}

template <typename BlockOp>
Call blocks(FunctionLowering &fn, BlockOp op, llvm::StringRef function) {
  Call call(fn, op, function);
  call.value(op.sendBuffer()).count(op.count()).datatype();
  return call.value(op.recvBuffer()).count(op.count()).datatype();
}

/// Only the root's lists mean anything. That matters only if they have to be narrowed.
llvm::Value *isRoot(FunctionLowering &fn, Value root, Value comm) {
  if (mpi::libraryOf(fn).abi.largeCounts)
    return nullptr;
  llvm::Value *rank = mpi::query(fn, "MPI_Comm_rank", comm);
  return fn.b.CreateICmpEQ(fn.value(root),
                           fn.b.CreateSelect(mpi::isIntercommunicator(fn, comm),
                                             mpi::libraryOf(fn).integer("ROOT"), rank));
}

} // namespace

void lowerOp(FunctionLowering &fn, MpiBarrierOp op) {
  Call(fn, op, "Barrier").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiBcastOp op) {
  Call call(fn, op, "Bcast");
  call.value(op.buffer()).count(op.count()).datatype().rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiReduceOp op) {
  reducing(fn, op, "Reduce").rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAllreduceOp op) {
  reducing(fn, op, "Allreduce").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiIallreduceOp op) {
  reducing(fn, op, "Iallreduce")
      .value(op.comm())
      .output(mpi::libraryOf(fn).handleType())
      .emitResult();
}

void lowerOp(FunctionLowering &fn, MpiScanOp op) {
  reducing(fn, op, "Scan").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiReduceScatterBlockOp op) {
  reducing(fn, op, "Reduce_scatter_block").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiGatherOp op) {
  blocks(fn, op, "Gather").rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiScatterOp op) {
  blocks(fn, op, "Scatter").rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAllgatherOp op) {
  blocks(fn, op, "Allgather").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAlltoallOp op) {
  blocks(fn, op, "Alltoall").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiGathervOp op) {
  Call call(fn, op, "Gatherv");
  call.value(op.sendBuffer()).count(op.count()).datatype().value(op.recvBuffer());
  call.lists(op.recvCounts(), op.recvDisplacements(), op.comm(), isRoot(fn, op.root(), op.comm()));
  call.datatype().rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiScattervOp op) {
  Call call(fn, op, "Scatterv");
  call.value(op.sendBuffer());
  call.lists(op.sendCounts(), op.sendDisplacements(), op.comm(), isRoot(fn, op.root(), op.comm()));
  call.datatype().value(op.recvBuffer()).count(op.count()).datatype();
  call.rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAllgathervOp op) {
  Call call(fn, op, "Allgatherv");
  call.value(op.sendBuffer()).count(op.count()).datatype().value(op.recvBuffer());
  call.lists(op.recvCounts(), op.recvDisplacements(), op.comm(), fn.b.getTrue());
  call.datatype().value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAlltoallvOp op) {
  llvm::Value *sends =
      fn.b.CreateICmpNE(fn.value(op.sendBuffer()), mpi::libraryOf(fn).pointer("IN_PLACE"));
  Call call(fn, op, "Alltoallv");
  call.value(op.sendBuffer()).lists(op.sendCounts(), op.sendDisplacements(), op.comm(), sends);
  call.datatype().value(op.recvBuffer());
  call.lists(op.recvCounts(), op.recvDisplacements(), op.comm(), fn.b.getTrue());
  call.datatype().value(op.comm()).emit();
}

} // namespace davit
