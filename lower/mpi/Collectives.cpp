// Lowers the MPI ops in which all ranks of a communicator take part. Where the C binding wants a
// count and a datatype for each direction, the op's one count and type serve both.

#include "lower/mpi/Call.h"

namespace davit {

using mpi::Call;

namespace {

Call reducing(FunctionLowering &fn, auto op, llvm::StringRef function) {
  Call call(fn, op, function);
  return call.value(op.sendBuffer()).data(op.recvBuffer(), op.count()).reduction(op.reduction());
}

Call blocks(FunctionLowering &fn, auto op, llvm::StringRef function) {
  return Call(fn, op, function).data(op.sendBuffer(), op.count()).data(op.recvBuffer(), op.count());
}

/// Only the root's lists may be read. Null with large counts, where no list has to be narrowed.
llvm::Value *isRoot(FunctionLowering &fn, Value root, Value comm) {
  if (mpi::libraryOf(fn).abi.largeCounts)
    return nullptr;
  llvm::Value *rank = mpi::query(fn, "Comm_rank", comm);
  return fn.b.CreateICmpEQ(fn.value(root),
                           fn.b.CreateSelect(mpi::isIntercommunicator(fn, comm),
                                             mpi::libraryOf(fn).integer("ROOT"), rank));
}

} // namespace

void lowerOp(FunctionLowering &fn, MpiBarrierOp op) {
  Call(fn, op, "Barrier").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiBcastOp op) {
  Call(fn, op, "Bcast").data(op.buffer(), op.count()).rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiReduceOp op) {
  reducing(fn, op, "Reduce").rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAllreduceOp op) {
  reducing(fn, op, "Allreduce").value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiIallreduceOp op) {
  reducing(fn, op, "Iallreduce").value(op.comm()).emitResult();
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
  call.data(op.sendBuffer(), op.count()).value(op.recvBuffer());
  call.lists(op.recvCounts(), op.recvDisplacements(), op.comm(), isRoot(fn, op.root(), op.comm()));
  call.datatype().rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiScattervOp op) {
  Call call(fn, op, "Scatterv");
  call.value(op.sendBuffer());
  call.lists(op.sendCounts(), op.sendDisplacements(), op.comm(), isRoot(fn, op.root(), op.comm()));
  call.datatype().data(op.recvBuffer(), op.count()).rank(op.root()).value(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiAllgathervOp op) {
  Call call(fn, op, "Allgatherv");
  call.data(op.sendBuffer(), op.count()).value(op.recvBuffer());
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
