// Lowers the MPI ops that move no data: start and end, constants, communicators and return codes.

#include "lower/mpi/Call.h"

namespace davit {

using mpi::Call;
using mpi::caseName;

namespace {

/// Skips `MPI_Error_class` for success, since Open MPI refuses that call after `mpi.finalize`.
llvm::Value *errorClass(FunctionLowering &fn, llvm::Value *code) {
  llvm::Value *found = fn.slotWith(code);
  fn.emitIf(fn.b.CreateICmpNE(code, mpi::libraryOf(fn).integer("SUCCESS")),
            [&] { mpi::callMpi(fn, "Error_class", {code, found}); });
  return fn.b.CreateLoad(fn.b.getInt32Ty(), found);
}

} // namespace

void lowerOp(FunctionLowering &fn, MpiInitOp op) {
  Call(fn, op, "Init").add(nullPointer(fn.b)).add(nullPointer(fn.b)).emit();
}

void lowerOp(FunctionLowering &fn, MpiInitThreadOp op) {
  llvm::Value *level = mpi::libraryOf(fn).integer("THREAD_" + caseName(op, "level"));
  Call(fn, op, "Init_thread").add(nullPointer(fn.b)).add(nullPointer(fn.b)).add(level).emitResult();
}

void lowerOp(FunctionLowering &fn, MpiFinalizeOp op) { Call(fn, op, "Finalize").emit(); }

void lowerOp(FunctionLowering &fn, MpiAbortOp op) {
  Call(fn, op, "Abort").value(op.comm()).value(op.exitStatus()).emit();
}

void lowerOp(FunctionLowering &fn, MpiWtimeOp op) {
  mpi::libraryOf(fn); // marks the module as one that needs the library
  fn.bind(op.result(), mpi::callC(fn, "MPI_Wtime", fn.b.getDoubleTy(), {}));
}

void lowerOp(FunctionLowering &fn, MpiConstantOp op) {
  fn.bind(op.result(), mpi::libraryOf(fn).integer(caseName(op, "which")));
}

void lowerOp(FunctionLowering &fn, MpiInPlaceOp op) {
  fn.bind(op.result(), mpi::libraryOf(fn).pointer("IN_PLACE"));
}

void lowerOp(FunctionLowering &fn, MpiRequestNullOp op) {
  fn.bind(op.result(), mpi::libraryOf(fn).handle("REQUEST_NULL"));
}

void lowerOp(FunctionLowering &fn, MpiCommWorldOp op) {
  fn.bind(op.result(), mpi::libraryOf(fn).handle("COMM_WORLD"));
}

void lowerOp(FunctionLowering &fn, MpiCommSelfOp op) {
  fn.bind(op.result(), mpi::libraryOf(fn).handle("COMM_SELF"));
}

void lowerOp(FunctionLowering &fn, MpiCommIsNullOp op) {
  fn.bind(op.result(),
          fn.b.CreateICmpEQ(fn.value(op.comm()), mpi::libraryOf(fn).handle("COMM_NULL")));
}

void lowerOp(FunctionLowering &fn, MpiCommRankOp op) {
  Call(fn, op, "Comm_rank").value(op.comm()).emitResult();
}

void lowerOp(FunctionLowering &fn, MpiCommSizeOp op) {
  Call(fn, op, "Comm_size").value(op.comm()).emitResult();
}

void lowerOp(FunctionLowering &fn, MpiCommSplitOp op) {
  Call(fn, op, "Comm_split").value(op.comm()).rank(op.color()).value(op.key()).emitResult();
}

void lowerOp(FunctionLowering &fn, MpiCommDupOp op) {
  Call(fn, op, "Comm_dup").value(op.comm()).emitResult();
}

void lowerOp(FunctionLowering &fn, MpiCommFreeOp op) {
  Call(fn, op, "Comm_free").inMemory(op.comm()).emit();
}

void lowerOp(FunctionLowering &fn, MpiCommSetErrhandlerOp op) {
  llvm::Value *handler = mpi::libraryOf(fn).handle(caseName(op, "handler"));
  Call(fn, op, "Comm_set_errhandler").value(op.comm()).add(handler).emit();
}

void lowerOp(FunctionLowering &fn, MpiErrorClassOp op) {
  fn.bind(op.result(), errorClass(fn, fn.value(op.returnCode())));
}

void lowerOp(FunctionLowering &fn, MpiRetvalCheckOp op) {
  const mpi::Library &library = mpi::libraryOf(fn);
  const bool isSuccess = op.errorClass() == MpiErrorClass::Success;
  const std::string name = (isSuccess ? "" : "ERR_") + caseName(op, "errorClass");
  // An implementation that lacks the class never reports it.
  if (!library.find(name))
    return fn.bind(op.result(), fn.b.getFalse());
  llvm::Value *code = fn.value(op.returnCode());
  fn.bind(op.result(),
          fn.b.CreateICmpEQ(isSuccess ? code : errorClass(fn, code), library.integer(name)));
}

} // namespace davit
