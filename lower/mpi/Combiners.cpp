#include "lower/mpi/Combiners.h"

#include "ir/TypeRules.h"
#include "lower/mpi/Call.h"
#include "lower/mpi/Datatypes.h"
#include "lower/mpi/DerivedTypes.h"
#include "lower/runtime/Helpers.h"

namespace davit::mpi {
namespace {

/// The parameters of an `MPI_User_function`, all of which are addresses.
enum Parameter : uint8_t { From, Into, Count, CountedType, ParameterCount };

llvm::Value *elementCount(FunctionLowering &fn, llvm::Type *element, Length length) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *i64 = b.getInt64Ty();
  llvm::Value *count = b.CreateZExt(
      b.CreateLoad(length == Length::Large ? i64 : b.getInt32Ty(), fn.function->getArg(Count)),
      i64);
  if (length != Length::IntOfDerived)
    return count;
  llvm::Value *datatype =
      b.CreateLoad(libraryOf(fn).handleType(), fn.function->getArg(CountedType));
  llvm::Value *lowerBound = fn.slot(i64), *extent = fn.slot(i64);
  callMpi(fn, "Type_get_extent", {datatype, lowerBound, extent});
  return b.CreateMul(
      count, b.CreateUDiv(b.CreateLoad(i64, extent), b.getInt64(fn.module.sizeOf(element))));
}

llvm::Value *combine(llvm::IRBuilderBase &b, MpiReduction kind, llvm::Value *lhs,
                     llvm::Value *rhs) {
  if (kind == MpiReduction::Sum)
    return b.CreateAdd(lhs, rhs);
  return kind == MpiReduction::Max ? larger(b, lhs, rhs) : smaller(b, lhs, rhs);
}

} // namespace

bool isDistrusted(FunctionLowering &fn, Op op, MpiReduction kind) {
  const Abi &abi = libraryOf(fn).abi;
  if (datatypeOf(fn, op).group != Datatype::Integer)
    return false;
  if (kind == MpiReduction::Sum)
    return abi.distrustNarrowSums && typeVariable(op).bits() <= 16;
  return abi.distrustUnsignedOrder && MpiUnsignedClause(op) &&
         (kind == MpiReduction::Max || kind == MpiReduction::Min);
}

llvm::Function *emitCombiner(FunctionLowering &fn, Op op, MpiReduction kind, Length length) {
  const Library &library = libraryOf(fn);
  llvm::Type *element = fn.type(typeVariable(op));
  const bool isOwn = isDistrusted(fn, op, kind);
  const auto body = [&](FunctionLowering &in, llvm::Argument *given) {
    llvm::IRBuilder<> &b = in.b;
    llvm::Value *count = elementCount(in, element, length);
    llvm::Value *step = b.getInt64(isOwn ? 1 : chunkLength);
    in.emitFor(b.getInt64(0), count, step, [&](llvm::Value *index) {
      llvm::Value *from = b.CreateGEP(element, &given[From], index);
      llvm::Value *into = b.CreateGEP(element, &given[Into], index);
      if (isOwn) {
        llvm::Value *share = b.CreateLoad(element, from);
        b.CreateStore(combine(b, kind, share, b.CreateLoad(element, into)), into);
        return;
      }
      llvm::Value *chunk =
          b.CreateTrunc(smaller(b, b.CreateSub(count, index), step), b.getInt32Ty());
      callMpi(in, "Reduce_local",
              {from, into, chunk, library.handle(datatypeOf(fn, op).name),
               library.handle(caseName(op, "reduction"))});
    });
  };
  return emitProcedure(fn, op, "mpi_reduction", ParameterCount, body);
}

} // namespace davit::mpi
