#include "lower/mpi/DerivedTypes.h"

#include "lower/mpi/Call.h"
#include "lower/runtime/Helpers.h"

namespace davit::mpi {
namespace {

/// Calls one of MPI's constructors, whose last parameter receives the datatype.
llvm::Value *construct(FunctionLowering &fn, llvm::StringRef constructor,
                       llvm::SmallVector<llvm::Value *> arguments) {
  llvm::AllocaInst *made = fn.slot(libraryOf(fn).handleType());
  arguments.push_back(made);
  callMpi(fn, constructor, arguments);
  return fn.b.CreateLoad(made->getAllocatedType(), made);
}

llvm::Value *repeatFew(FunctionLowering &fn, llvm::Value *inner, llvm::Value *count,
                       llvm::Value *stride) {
  return construct(fn, "Type_create_hvector",
                   {asInt(fn.b, count), fn.b.getInt32(1), stride, inner});
}

llvm::Value *arrayOf(FunctionLowering &fn, llvm::Value *first, llvm::Value *second) {
  llvm::Value *array = fn.slot(llvm::ArrayType::get(first->getType(), 2));
  fn.b.CreateStore(first, array);
  fn.b.CreateStore(second, fn.b.CreateConstGEP1_64(first->getType(), array, 1));
  return array;
}

/// Describes a large count as a struct of whole chunks and a remainder, which is never empty.
llvm::Value *repeatMany(FunctionLowering &fn, llvm::Value *inner, llvm::Value *count,
                        llvm::Value *stride) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *length = b.getInt64(chunkLength), *one = b.getInt32(1);
  llvm::Value *chunkCount = b.CreateUDiv(b.CreateSub(count, b.getInt64(1)), length);
  llvm::Value *inChunks = b.CreateMul(chunkCount, length);
  llvm::Value *chunk = repeatFew(fn, inner, length, stride);
  llvm::Value *chunks = repeatFew(fn, chunk, chunkCount, b.CreateMul(length, stride));
  llvm::Value *rest = repeatFew(fn, inner, b.CreateSub(count, inChunks), stride);
  llvm::Value *whole = construct(fn, "Type_create_struct",
                                 {b.getInt32(2), arrayOf(fn, one, one),
                                  arrayOf(fn, b.getInt64(0), b.CreateMul(inChunks, stride)),
                                  arrayOf(fn, chunks, rest)});
  for (llvm::Value *part : {chunk, chunks, rest})
    freeDatatype(fn, part);
  return whole;
}

llvm::Value *emitRepetition(FunctionLowering &fn, llvm::Argument *given) {
  llvm::Value *inner = &given[0], *count = &given[1], *stride = &given[2];
  llvm::Value *made = fn.slot(inner->getType());
  fn.emitIf(
      isLarge(fn.b, count), [&] { fn.b.CreateStore(repeatMany(fn, inner, count, stride), made); },
      [&] { fn.b.CreateStore(repeatFew(fn, inner, count, stride), made); });
  callMpi(fn, "Type_commit", made);
  return fn.b.CreateLoad(inner->getType(), made);
}

} // namespace

llvm::Value *isLarge(llvm::IRBuilderBase &b, llvm::Value *count) {
  return b.CreateICmpSGT(count, b.getInt64(INT32_MAX));
}

llvm::Value *asInt(llvm::IRBuilderBase &b, llvm::Value *count) {
  llvm::Value *negative = b.CreateIsNeg(count);
  return b.CreateSelect(negative, b.getInt32(UINT32_MAX), b.CreateTrunc(count, b.getInt32Ty()));
}

llvm::Value *repeatDatatype(FunctionLowering &fn, llvm::Value *inner, llvm::Value *count,
                            llvm::Value *stride) {
  return callHelper(fn, "mpi_repeat." + libraryOf(fn).abi.key, inner->getType(),
                    {inner, count, stride}, emitRepetition);
}

void freeDatatype(FunctionLowering &fn, llvm::Value *datatype) {
  callMpi(fn, "Type_free", fn.slotWith(datatype));
}

} // namespace davit::mpi
