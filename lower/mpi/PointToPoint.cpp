// Lowers messages between two ranks, and the requests and statuses that go with them.

#include "lower/mpi/Call.h"
#include "lower/mpi/Datatypes.h"

namespace davit {

using mpi::Call;

namespace {

Call message(FunctionLowering &fn, auto op, llvm::StringRef function) {
  Call call(fn, op, function);
  call.data(op.buffer(), op.count()).strided();
  return call.rank(op.peer()).rank(op.tag()).value(op.comm());
}

/// `MPI_Get_count` says "undefined" for more elements than an `int` holds, so that answer is
/// checked against the size of the message.
llvm::Value *recount(FunctionLowering &fn, MpiGetCountOp op, llvm::Value *count) {
  llvm::IRBuilder<> &b = fn.b;
  const mpi::Library &library = mpi::libraryOf(fn);
  llvm::Type *i32 = b.getInt32Ty(), *i64 = b.getInt64Ty();
  llvm::Value *found = fn.slotWith(count);
  fn.emitIf(b.CreateICmpEQ(count, b.CreateSExt(library.integer("UNDEFINED"), i64)), [&] {
    llvm::Value *status = fn.slotWith(fn.value(op.status())), *sizeSlot = fn.slot(i32);
    mpi::callMpi(fn, "Get_elements_x", {status, library.handle("BYTE"), found});
    mpi::callMpi(fn, "Type_size", {library.handle(mpi::datatypeOf(fn, op).name), sizeSlot});
    llvm::Value *bytes = b.CreateLoad(i64, found);
    llvm::Value *size = b.CreateZExt(b.CreateLoad(i32, sizeSlot), i64);
    llvm::Value *isWhole = b.CreateIsNull(b.CreateURem(bytes, size));
    b.CreateStore(b.CreateSelect(isWhole, b.CreateUDiv(bytes, size), count), found);
  });
  return b.CreateLoad(i64, found);
}

} // namespace

void lowerOp(FunctionLowering &fn, MpiSendOp op) { message(fn, op, "Send").emit(); }

void lowerOp(FunctionLowering &fn, MpiRecvOp op) { message(fn, op, "Recv").status().emit(); }

void lowerOp(FunctionLowering &fn, MpiIsendOp op) { message(fn, op, "Isend").emitResult(); }

void lowerOp(FunctionLowering &fn, MpiIrecvOp op) { message(fn, op, "Irecv").emitResult(); }

void lowerOp(FunctionLowering &fn, MpiSendrecvOp op) {
  Call call(fn, op, "Sendrecv");
  call.data(op.sendBuffer(), op.sendCount()).rank(op.destination()).rank(op.sendTag());
  call.data(op.recvBuffer(), op.recvCount()).rank(op.source()).rank(op.recvTag());
  call.value(op.comm()).status().emit();
}

void lowerOp(FunctionLowering &fn, MpiProbeOp op) {
  Call(fn, op, "Probe").rank(op.source()).rank(op.tag()).value(op.comm()).status().emit();
}

void lowerOp(FunctionLowering &fn, MpiWaitOp op) {
  Call(fn, op, "Wait").inMemory(op.request()).status().emit();
}

void lowerOp(FunctionLowering &fn, MpiWaitallOp op) {
  Call call(fn, op, "Waitall");
  call.smallCount(op.count()).value(op.requests()).status("STATUSES_IGNORE").emit();
}

void lowerOp(FunctionLowering &fn, MpiTestOp op) {
  Call call(fn, op, "Test");
  call.inMemory(op.request()).output(fn.b.getInt32Ty()).status();
  fn.bind(op.result(), fn.b.CreateIsNotNull(call.emit()));
}

void lowerOp(FunctionLowering &fn, MpiStatusFieldOp op) {
  llvm::Value *field =
      fn.b.CreateConstInBoundsGEP1_32(fn.b.getInt8Ty(), fn.slotWith(fn.value(op.status())),
                                      mpi::libraryOf(fn).abi.status.offsets[unsigned(op.field())]);
  fn.bind(op.result(), fn.b.CreateLoad(fn.b.getInt32Ty(), field));
}

void lowerOp(FunctionLowering &fn, MpiGetCountOp op) {
  const bool large = mpi::libraryOf(fn).abi.largeCounts;
  Call call(fn, op, large ? "Get_count_c" : "Get_count");
  call.inMemory(op.status()).datatype().output(fn.b.getIntNTy(large ? 64 : 32));
  llvm::Value *count = fn.b.CreateSExt(call.emit(), fn.b.getInt64Ty());
  fn.bind(op.result(), large ? count : recount(fn, op, count));
}

} // namespace davit
