#include "lower/mpi/Call.h"

#include "ir/TypeRules.h"
#include "lower/mpi/Combiners.h"
#include "lower/mpi/Datatypes.h"
#include "lower/mpi/DerivedTypes.h"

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
    return fn.module.createString(bytes, "mpi.message");
  };
  auto *type = llvm::FunctionType::get(fn.b.getInt32Ty(), {fn.b.getInt32Ty(), fn.b.getPtrTy()},
                                       /*isVarArg=*/true);
  fn.b.CreateCall(
      fn.module.output.getOrInsertFunction("dprintf", type),
      {fn.b.getInt32(2), text(("%s " + format + "\n").str()), text(where.str()), number});
  callC(fn, "MPI_Abort", fn.b.getInt32Ty(), {libraryOf(fn).handle("COMM_WORLD"), fn.b.getInt32(1)});
  callC(fn, "abort", fn.b.getVoidTy(), {})->setDoesNotReturn();
}

} // namespace

llvm::CallInst *callC(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                      llvm::ArrayRef<llvm::Value *> arguments) {
  auto *type = llvm::FunctionType::get(result, typesOf(arguments), /*isVarArg=*/false);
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
    : fn(lowering), library(libraryOf(fn)), op(source), name(name) {}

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

llvm::Value *Call::elementBytes() { return fn.b.getInt64(fn.sizeOf(typeVariable(op))); }

Call &Call::strided() {
  const auto clause = fn.take<MpiStridedClause>(op);
  if (!clause)
    return *this;
  const size_t index = counts.pop_back_val();
  llvm::Value *rows = repeatDatatype(fn, arguments[index + 1], arguments[index], elementBytes());
  for (size_t level = clause.repeats().size(); level-- > 0;) {
    llvm::Value *inner = rows;
    llvm::Value *stride = fn.b.CreateMul(fn.value(clause.strides()[level]), elementBytes());
    rows = repeatDatatype(fn, inner, fn.value(clause.repeats()[level]), stride);
    freeDatatype(fn, inner);
  }
  arguments[index] = fn.b.getInt32(1);
  arguments[index + 1] = rows;
  afterwards.push_back([&fn = fn, rows] { freeDatatype(fn, rows); });
  return *this;
}

Call &Call::reduction(MpiReduction kind) {
  const Datatype datatype = datatypeOf(fn, op);
  if (!allows(datatype, kind))
    fn.error(op, "MPI defines no '" + llvm::StringRef(caseName(op, "reduction")).lower() +
                     "' reduction for MPI_" + datatype.name);
  reducesBy = {arguments.size(), kind};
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
  afterwards.push_back([&fn = fn, small] { callC(fn, "free", fn.b.getVoidTy(), small); });
  return small;
}

/// Makes the count at `index` an `int`. Gives whether the datatype after it is then a derived one,
/// or null if it never is.
llvm::Value *Call::fitCount(size_t index) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = arguments[index], *element = arguments[index + 1];
  arguments[index] = asInt(b, count);
  if (isSmallConstant(count))
    return nullptr;
  llvm::Value *isDerived = isLarge(b, count), *slot = fn.slot(library.handleType());
  b.CreateStore(element, slot);
  fn.emitIf(isDerived,
            [&] { b.CreateStore(repeatDatatype(fn, element, count, elementBytes()), slot); });
  llvm::Value *datatype = arguments[index + 1] = b.CreateLoad(library.handleType(), slot);
  arguments[index] = b.CreateSelect(isDerived, b.getInt32(1), arguments[index]);
  afterwards.push_back([&fn = fn, isDerived, datatype] {
    fn.emitIf(isDerived, [&] { freeDatatype(fn, datatype); });
  });
  return isDerived;
}

/// Puts an `MPI_Op` of Davit's in place of the predefined one, where that will not do.
void Call::supplyReduction(llvm::Value *isDerived, bool large) {
  const size_t index = reducesBy->first;
  const MpiReduction kind = reducesBy->second;
  llvm::Value *isNeeded = isDistrusted(fn, op, kind) ? fn.b.getTrue() : isDerived;
  if (!isNeeded)
    return;
  const Length length = large ? Length::Large : isDerived ? Length::IntOfDerived : Length::Int;
  llvm::Value *slot = fn.slot(library.handleType()), *commutes = fn.b.getInt32(1);
  fn.b.CreateStore(arguments[index], slot);
  fn.emitIf(isNeeded, [&] {
    callC(fn, large ? "MPI_Op_create_c" : "MPI_Op_create", fn.b.getInt32Ty(),
          {emitCombiner(fn, op, kind, length), commutes, slot});
  });
  arguments[index] = fn.b.CreateLoad(library.handleType(), slot);
  // A call that is still under way keeps it alive.
  afterwards.push_back([&fn = fn, isNeeded, slot] {
    fn.emitIf(isNeeded, [&] { callC(fn, "MPI_Op_free", fn.b.getInt32Ty(), slot); });
  });
}

llvm::Value *Call::emit() {
  const auto isSmall = [&](size_t index) { return isSmallConstant(arguments[index]); };
  const bool large =
      library.abi.largeCounts && !(countLists.empty() && llvm::all_of(counts, isSmall));
  if (large) {
    countLists.clear();
    counts.clear();
  }
  llvm::Value *isDerived = nullptr;
  for (const size_t index : counts)
    isDerived = fitCount(index);
  for (const List &list : countLists)
    arguments[list.argument] = narrowList(list);
  if (reducesBy) // and so has just one count
    supplyReduction(isDerived, large);

  llvm::Value *code = callC(fn, "MPI_" + name + (large ? "_c" : ""), fn.b.getInt32Ty(), arguments);
  for (const std::function<void()> &release : afterwards)
    release();
  if (const Value address = fn.take<MpiRetvalClause>(op).retval())
    fn.b.CreateStore(code, fn.value(address));
  return result ? fn.b.CreateLoad(result->getAllocatedType(), result) : nullptr;
}

} // namespace davit::mpi
