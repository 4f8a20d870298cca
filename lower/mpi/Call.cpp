#include "lower/mpi/Call.h"

#include "ir/TypeRules.h"
#include "lower/mpi/Datatypes.h"

#include <llvm/ADT/STLExtras.h>

namespace davit::mpi {
namespace {

bool isSmallConstant(llvm::Value *count) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(count);
  return constant && constant->getValue().isSignedIntN(32);
}

/// Says on standard error why the op cannot run, and ends all ranks. `format` takes one `i64`.
void stop(FunctionLowering &fn, Op op, const llvm::Twine &format, llvm::Value *number) {
  const Location at = op.location();
  const Diagnostic where{Severity::Error, at.file.str().str(), at.line, at.column,
                         ("'" + op.mnemonic() + "'").str()};
  const auto text = [&](const std::string &bytes) {
    return fn.module.createConstant(llvm::ConstantDataArray::getString(fn.module.context, bytes),
                                    "mpi.message");
  };
  auto *type = llvm::FunctionType::get(fn.b.getInt32Ty(), {fn.b.getInt32Ty(), fn.b.getPtrTy()},
                                       /*isVarArg=*/true);
  fn.b.CreateCall(
      fn.module.output.getOrInsertFunction("dprintf", type),
      {fn.b.getInt32(2), text(("%s " + format + "\n").str()), text(where.str()), number});
  callC(fn, "MPI_Abort", fn.b.getInt32Ty(),
        {fn.module.mpi().handle("COMM_WORLD"), fn.b.getInt32(1)});
  callC(fn, "abort", fn.b.getVoidTy(), {})->setDoesNotReturn();
}

} // namespace

llvm::CallInst *callC(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                      llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Type *, 12> parameters;
  for (llvm::Value *argument : arguments)
    parameters.push_back(argument->getType());
  auto *type = llvm::FunctionType::get(result, parameters, /*isVarArg=*/false);
  return fn.b.CreateCall(fn.module.output.getOrInsertFunction(name.str(), type), arguments);
}

llvm::Value *query(FunctionLowering &fn, llvm::StringRef function, Value comm) {
  // The call may fail and return, and the one that it serves will then fail too.
  llvm::Value *answer = fn.slot(fn.b.getInt32Ty());
  fn.b.CreateStore(fn.b.getInt32(0), answer);
  callC(fn, function, fn.b.getInt32Ty(), {fn.value(comm), answer});
  return fn.b.CreateLoad(fn.b.getInt32Ty(), answer);
}

llvm::Value *isIntercommunicator(FunctionLowering &fn, Value comm) {
  return fn.b.CreateIsNotNull(query(fn, "MPI_Comm_test_inter", comm));
}

std::string caseName(Op op, std::string_view field) {
  const unsigned number = *op.info().findField(field);
  return llvm::StringRef(op.info().fields[number].cases[op.word(number)]).upper();
}

Call::Call(FunctionLowering &lowering, Op source, llvm::StringRef name)
    : fn(lowering), library(fn.module.mpi()), op(source), name(name) {}

Call &Call::add(llvm::Value *argument) {
  arguments.push_back(argument);
  return *this;
}

Call &Call::rank(Value operand) {
  if (operand.integer().value_or(0) < 0)
    fn.error(op, "a negative rank, tag or color means something else in each ABI; use the result "
                 "of 'mpi.constant'");
  return value(operand);
}

Call &Call::count(Value operand) {
  counts.push_back(arguments.size());
  return value(operand);
}

Call &Call::smallCount(Value operand) { return add(narrow(fn.value(operand))); }

Call &Call::lists(Value counts, Value displacements, Value comm, llvm::Value *matters) {
  for (const Value list : {counts, displacements}) {
    countLists.push_back({arguments.size(), comm, matters});
    value(list);
  }
  return *this;
}

Call &Call::datatype() {
  const Datatype datatype = datatypeOf(fn, op);
  if (datatype.group == Datatype::Invalid && !std::exchange(reportedDatatype, true))
    fn.error(op, "MPI has no datatype for " +
                     llvm::Twine(MpiUnsignedClause(op) ? "unsigned " : "") +
                     (MpiBytesClause(op) ? "bytes of type " : "") + typeVariable(op).str() +
                     "; move such data as 'i8' with the clause 'bytes'");
  return add(library.handle(datatype.name));
}

Call &Call::reduction(MpiReduction kind) {
  const Datatype datatype = datatypeOf(fn, op);
  if (!allows(datatype, kind))
    fn.error(op, "MPI defines no '" + llvm::StringRef(caseName(op, "reduction")).lower() +
                     "' reduction for MPI_" + datatype.name);
  if (library.abi.distrustUnsignedOrder && MpiUnsignedClause(op) &&
      datatype.group == Datatype::Integer &&
      (kind == MpiReduction::Max || kind == MpiReduction::Min))
    ownReduction = {arguments.size(),
                    kind == MpiReduction::Max ? llvm::Intrinsic::umax : llvm::Intrinsic::umin};
  return add(library.handle(caseName(op, "reduction")));
}

Call &Call::status(llvm::StringRef ignored) {
  const Value address = fn.take<MpiStatusClause>(op).status();
  return address ? value(address) : add(library.pointer(ignored));
}

Call &Call::inMemory(Value operand) {
  llvm::Value *slot = fn.slot(fn.type(operand.type()));
  fn.b.CreateStore(fn.value(operand), slot);
  return add(slot);
}

Call &Call::output(llvm::Type *type) { return add(result = fn.slot(type)); }

llvm::Value *Call::narrow(llvm::Value *wide) {
  llvm::Value *small = fn.b.CreateTrunc(wide, fn.b.getInt32Ty());
  if (isSmallConstant(wide))
    return small;
  const std::string limit =
      "beyond the 32 bits that " + library.abi.title.str() + " has for it in MPI_" + name.str();
  if (const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(wide))
    fn.error(op, "the count " + llvm::Twine(constant->getSExtValue()) + " is " + limit);
  else
    fn.emitIf(fn.b.CreateICmpNE(fn.b.CreateSExt(small, wide->getType()), wide),
              [&] { stop(fn, op, "has the count or displacement %lld, " + limit, wide); });
  return small;
}

/// Copies the list to the heap as `int`s. A communicator may have too many ranks for the stack.
llvm::Value *Call::narrowList(const List &list) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *size = fn.slot(b.getInt32Ty());
  fn.emitIf(
      isIntercommunicator(fn, list.comm),
      [&] { b.CreateStore(query(fn, "MPI_Comm_remote_size", list.comm), size); },
      [&] { b.CreateStore(query(fn, "MPI_Comm_size", list.comm), size); });
  llvm::Value *ranks = b.CreateZExt(b.CreateLoad(b.getInt32Ty(), size), b.getInt64Ty());
  llvm::Value *length = b.CreateSelect(list.matters, ranks, b.getInt64(0));
  llvm::Value *bytes = b.CreateMul(b.CreateAdd(length, b.getInt64(1)), b.getInt64(4));
  llvm::Value *wide = arguments[list.argument], *small = callC(fn, "malloc", b.getPtrTy(), {bytes});
  fn.emitIf(b.CreateIsNull(small), [&] { stop(fn, op, "cannot allocate %lld bytes", bytes); });
  fn.emitFor(b.getInt64(0), length, b.getInt64(1), [&](llvm::Value *rank) {
    llvm::Value *count = b.CreateLoad(b.getInt64Ty(), b.CreateGEP(b.getInt64Ty(), wide, rank));
    llvm::Value *narrowed = narrow(count);
    b.CreateStore(narrowed, b.CreateGEP(b.getInt32Ty(), small, rank));
  });
  return small;
}

/// Makes an `MPI_Op` of a new function, and gives the slot that holds it.
llvm::Value *Call::createReduction(bool large) {
  const llvm::SmallVector<llvm::Type *, 4> pointers(4, fn.b.getPtrTy());
  FunctionLowering combiner(fn, "mpi_reduction",
                            llvm::FunctionType::get(fn.b.getVoidTy(), pointers, false), op);
  llvm::IRBuilder<> &b = combiner.b;
  llvm::Type *element = fn.type(typeVariable(op));
  llvm::Value *length = b.CreateLoad(b.getIntNTy(large ? 64 : 32), combiner.function->getArg(2));
  length = b.CreateZExt(length, b.getInt64Ty());
  combiner.emitFor(b.getInt64(0), length, b.getInt64(1), [&](llvm::Value *index) {
    llvm::Value *from =
        b.CreateLoad(element, b.CreateGEP(element, combiner.function->getArg(0), index));
    llvm::Value *into = b.CreateGEP(element, combiner.function->getArg(1), index);
    b.CreateStore(b.CreateBinaryIntrinsic(ownReduction->second, from, b.CreateLoad(element, into)),
                  into);
  });
  combiner.finish();

  llvm::Value *slot = fn.slot(library.handleType()), *commutes = fn.b.getInt32(1);
  callC(fn, large ? "MPI_Op_create_c" : "MPI_Op_create", fn.b.getInt32Ty(),
        {combiner.function, commutes, slot});
  arguments[ownReduction->first] = fn.b.CreateLoad(library.handleType(), slot);
  return slot;
}

llvm::Value *Call::emit() {
  const auto isSmall = [&](size_t index) { return isSmallConstant(arguments[index]); };
  const bool large =
      library.abi.largeCounts && !(countLists.empty() && llvm::all_of(counts, isSmall));
  if (large) {
    countLists.clear();
    counts.clear();
  }
  for (const size_t index : counts)
    arguments[index] = narrow(arguments[index]);
  for (const List &list : countLists)
    arguments[list.argument] = narrowList(list);
  llvm::Value *reduction = ownReduction ? createReduction(large) : nullptr;

  llvm::Value *code = callC(fn, "MPI_" + name + (large ? "_c" : ""), fn.b.getInt32Ty(), arguments);
  for (const List &list : countLists)
    callC(fn, "free", fn.b.getVoidTy(), {arguments[list.argument]});
  if (reduction) // a call that is still under way keeps it alive
    callC(fn, "MPI_Op_free", fn.b.getInt32Ty(), {reduction});
  if (const Value address = fn.take<MpiRetvalClause>(op).retval())
    fn.b.CreateStore(code, fn.value(address));
  return result ? fn.b.CreateLoad(result->getAllocatedType(), result) : nullptr;
}

} // namespace davit::mpi
