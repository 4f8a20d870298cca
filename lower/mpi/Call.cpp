#include "lower/mpi/Call.h"

#include "lower/mpi/Combiners.h"
#include "lower/mpi/Datatypes.h"
#include "lower/mpi/DerivedTypes.h"
#include "lower/runtime/Runtime.h"
#include "lower/runtime/RuntimeFunction.h"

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
  auto *type = llvm::FunctionType::get(fn.b.getInt32Ty(), {fn.b.getInt32Ty(), fn.b.getPtrTy()},
                                       /*isVarArg=*/true);
  fn.b.CreateCall(fn.module.output.getOrInsertFunction("dprintf", type),
                  {fn.b.getInt32(2),
                   fn.module.createString(("%s " + format + "\n").str(), "mpi.message"),
                   fn.module.createString(where.str(), "mpi.message"), number});
  callMpi(fn, "Abort", {libraryOf(fn).handle("COMM_WORLD"), fn.b.getInt32(1)});
  callRuntime(fn.b, "abort")->setDoesNotReturn();
}

} // namespace

llvm::CallInst *callC(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                      llvm::ArrayRef<llvm::Value *> arguments) {
  auto *type = llvm::FunctionType::get(result, typesOf(arguments), /*isVarArg=*/false);
  return fn.b.CreateCall(fn.module.output.getOrInsertFunction(name.str(), type), arguments);
}

llvm::Value *query(FunctionLowering &fn, llvm::StringRef function, Value comm) {
  // If the query fails, the answer stays 0 and the op's own call reports the error.
  llvm::Value *answer = fn.slotWith(fn.b.getInt32(0));
  callMpi(fn, function, {fn.value(comm), answer});
  return fn.b.CreateLoad(fn.b.getInt32Ty(), answer);
}

llvm::Value *isIntercommunicator(FunctionLowering &fn, Value comm) {
  return fn.b.CreateIsNotNull(query(fn, "Comm_test_inter", comm));
}

std::string caseName(Op op, std::string_view field) {
  const unsigned number = *op.info().findField(field);
  return llvm::StringRef(op.info().fields[number].cases[op.word(number)]).upper();
}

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

Call &Call::data(Value buffer, Value count) {
  value(buffer);
  counts.push_back(arguments.size());
  return value(count).datatype();
}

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

Call &Call::strided() {
  const auto clause = fn.take<MpiStridedClause>(op);
  if (!clause)
    return *this;
  assert(counts.back() + 2 == arguments.size() && "`data` was added last");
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

Call &Call::inMemory(Value operand) { return add(fn.slotWith(fn.value(operand))); }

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
      [&] { b.CreateStore(query(fn, "Comm_remote_size", list.comm), size); },
      [&] { b.CreateStore(query(fn, "Comm_size", list.comm), size); });
  llvm::Value *ranks = b.CreateZExt(b.CreateLoad(b.getInt32Ty(), size), b.getInt64Ty());
  llvm::Value *length = b.CreateSelect(list.matters, ranks, b.getInt64(0));
  llvm::Value *bytes = b.CreateMul(b.CreateAdd(length, b.getInt64(1)), b.getInt64(4));
  llvm::Value *wide = arguments[list.argument], *small = callRuntime(fn, "malloc", {bytes});
  fn.emitIf(b.CreateIsNull(small), [&] { stop(fn, op, "cannot allocate %lld bytes", bytes); });
  fn.emitFor(b.getInt64(0), length, b.getInt64(1), [&](llvm::Value *rank) {
    llvm::Value *count = b.CreateLoad(b.getInt64Ty(), b.CreateGEP(b.getInt64Ty(), wide, rank));
    llvm::Value *narrowed = narrow(count);
    b.CreateStore(narrowed, b.CreateGEP(b.getInt32Ty(), small, rank));
  });
  afterwards.push_back([&fn = fn, small] { callRuntime(fn, "free", small); });
  return small;
}

/// Narrows the count at `index` to an `int`; a large one becomes one item of a derived datatype.
/// Returns the i1 that says whether that has happened, or null if it cannot.
llvm::Value *Call::fitCount(size_t index) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *count = arguments[index], *element = arguments[index + 1];
  arguments[index] = asInt(b, count);
  if (isSmallConstant(count))
    return nullptr;
  llvm::Value *isDerived = isLarge(b, count), *slot = fn.slotWith(element);
  fn.emitIf(isDerived,
            [&] { b.CreateStore(repeatDatatype(fn, element, count, elementBytes()), slot); });
  llvm::Value *datatype = arguments[index + 1] = b.CreateLoad(library.handleType(), slot);
  arguments[index] = b.CreateSelect(isDerived, b.getInt32(1), arguments[index]);
  afterwards.push_back([&fn = fn, isDerived, datatype] {
    fn.emitIf(isDerived, [&] { freeDatatype(fn, datatype); });
  });
  return isDerived;
}

/// Replaces the predefined `MPI_Op` by Davit's own, if it is distrusted or the datatype is derived.
void Call::supplyReduction(llvm::Value *isDerived, bool large) {
  assert(counts.size() <= 1 && "a reduction has one count, which `isDerived` describes");
  const auto [index, kind] = *reducesBy;
  llvm::Value *isNeeded = isDistrusted(fn, op, kind) ? fn.b.getTrue() : isDerived;
  if (!isNeeded)
    return;
  const Length length = large ? Length::Large : isDerived ? Length::IntOfDerived : Length::Int;
  llvm::Value *slot = fn.slotWith(arguments[index]), *commutes = fn.b.getInt32(1);
  fn.emitIf(isNeeded, [&] {
    callMpi(fn, large ? "Op_create_c" : "Op_create",
            {emitCombiner(fn, op, kind, length), commutes, slot});
  });
  arguments[index] = fn.b.CreateLoad(library.handleType(), slot);
  // Freeing is safe after a nonblocking call too: MPI keeps the operation until that completes.
  afterwards.push_back(
      [&fn = fn, isNeeded, slot] { fn.emitIf(isNeeded, [&] { callMpi(fn, "Op_free", slot); }); });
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
  if (reducesBy)
    supplyReduction(isDerived, large);

  llvm::Value *code = callMpi(fn, name + (large ? "_c" : ""), arguments);
  for (const std::function<void()> &release : afterwards)
    release();
  if (const Value address = fn.take<MpiRetvalClause>(op).retval())
    fn.b.CreateStore(code, fn.value(address));
  return result ? fn.b.CreateLoad(result->getAllocatedType(), result) : nullptr;
}

} // namespace davit::mpi
