// One call of MPI, put together argument by argument in the order of the C binding:
//
//   Call(fn, op, "Bcast").data(op.buffer(), op.count()).rank(op.root()).value(op.comm()).emit();
//
// Counts are never truncated. A call whose counts are small constants uses the ordinary function.
// Any other uses the large-count one, or where the ABI has none, passes a large count as one item
// of a derived datatype. Lists of counts cannot be passed that way, and are checked at run time.

#pragma once

#include "ir/TypeRules.h"
#include "lower/mpi/Library.h"

namespace davit::mpi {

class Call {
public:
  /// `name` is that of the C function, without `MPI_`.
  Call(FunctionLowering &lowering, Op source, llvm::StringRef name)
      : fn(lowering), library(libraryOf(fn)), op(source), name(name) {}

  Call &add(llvm::Value *argument);
  Call &value(Value operand) { return add(fn.value(operand)); }
  /// A rank, tag or color, which must not be a negative literal.
  Call &rank(Value operand);
  /// A buffer, the number of its elements, and their datatype.
  Call &data(Value buffer, Value count);
  /// A count that is an `int` in every ABI.
  Call &smallCount(Value operand) { return add(narrow(fn.value(operand))); }
  /// The counts and displacements for all ranks of `comm`. MPI reads them only if `matters`.
  Call &lists(Value counts, Value displacements, Value comm, llvm::Value *matters);
  /// The datatype of the op's elements.
  Call &datatype();
  /// Applies the op's clause `strided` to the count and the datatype that were added last.
  Call &strided();
  Call &reduction(MpiReduction kind);
  /// The op's `status` clause, or else the constant `ignored`.
  Call &status(llvm::StringRef ignored = "STATUS_IGNORE");
  /// The address of a copy of the operand.
  Call &inMemory(Value operand);
  /// The address at which the call stores what `emit` then returns.
  Call &output(llvm::Type *type) { return add(result = fn.slot(type)); }

  /// Emits the call, and stores its return code if the op asks for that.
  llvm::Value *emit();
  /// Adds an output of the op's result type, emits the call, and binds the result.
  void emitResult() { fn.bind(op.result(), output(fn.type(op.result().type())).emit()); }

private:
  struct List {
    size_t argument;
    Value comm;
    llvm::Value *matters;
  };

  llvm::Value *narrow(llvm::Value *wide);
  llvm::Value *narrowList(const List &list);
  llvm::Value *fitCount(size_t index);
  void supplyReduction(llvm::Value *isDerived, bool large);
  llvm::Value *elementBytes() { return fn.b.getInt64(fn.sizeOf(typeVariable(op))); }

  FunctionLowering &fn;
  const Library &library;
  Op op;
  llvm::StringRef name;
  llvm::SmallVector<llvm::Value *, 12> arguments;
  llvm::SmallVector<size_t, 2> counts;
  llvm::SmallVector<List, 4> countLists;
  /// The index of the `MPI_Op` argument, and the reduction that it stands for.
  std::optional<std::pair<size_t, MpiReduction>> reducesBy;
  /// Frees what was made for the call.
  llvm::SmallVector<std::function<void()>, 2> afterwards;
  llvm::AllocaInst *result = nullptr;
  bool reportedDatatype = false;
};

/// Calls a C function, which is declared with the types of these arguments.
llvm::CallInst *callC(FunctionLowering &fn, const llvm::Twine &name, llvm::Type *result,
                      llvm::ArrayRef<llvm::Value *> arguments);

/// Calls `MPI_<name>`, which returns an error code.
inline llvm::Value *callMpi(FunctionLowering &fn, const llvm::Twine &name,
                            llvm::ArrayRef<llvm::Value *> arguments) {
  return callC(fn, "MPI_" + name, fn.b.getInt32Ty(), arguments);
}

/// Asks `MPI_<function>` for an `int` about a communicator, such as its size.
llvm::Value *query(FunctionLowering &fn, llvm::StringRef function, Value comm);

/// C code may pass in an intercommunicator, whose collectives count the ranks of the other group.
llvm::Value *isIntercommunicator(FunctionLowering &fn, Value comm);

/// The name in the ABI tables of the case that the op's enum field `field` holds.
std::string caseName(Op op, std::string_view field);

} // namespace davit::mpi
