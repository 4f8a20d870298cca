// libomp keeps the copies. Until the process ends it remembers a variable by its address, and
// writes to a cache that the code must provide. A JIT may remove a module and load another in its
// place, so the cache is on the heap, and for a JIT's variable libomp is shown a twin on the heap
// too. Any other variable goes by its own address, by which the code of other compilers knows it.

#include "lower/openmp/Threadprivate.h"

#include "ir/Queries.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/Recipes.h"
#include "lower/openmp/Surroundings.h"
#include "lower/runtime/Helpers.h"

namespace davit {
namespace {

// LLVM takes more than linear time over a function that copies very many variables.
constexpr size_t copyinsPerFunction = 32;

/// The record on the heap: libomp's cache and the address that it knows. The twin follows.
enum Field : uint8_t { Cache, Known };
llvm::StructType *recordType(llvm::IRBuilderBase &b) {
  return llvm::StructType::get(b.getPtrTy(), b.getPtrTy());
}

/// Leaves the variable's record in `cell`, unless another thread has been faster.
void makeRecord(FunctionLowering &fn, llvm::Value *original, llvm::Value *size, llvm::Value *cell,
                llvm::Value *mayHaveTwin) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *loadedFile = fn.slot(llvm::ArrayType::get(b.getPtrTy(), 4)); // a `Dl_info`
  llvm::Value *hasTwin =
      b.CreateAnd(mayHaveTwin, b.CreateIsNull(callRuntime(fn, "dladdr", {original, loadedFile})));
  llvm::Value *header = b.getInt64(fn.module.sizeOf(recordType(b)));
  llvm::Value *twinSize = b.CreateSelect(hasTwin, size, b.getInt64(0));
  llvm::Value *record = callRuntime(fn, "malloc", {b.CreateAdd(header, twinSize)});
  llvm::Value *twin = b.CreatePtrAdd(record, header);
  b.CreateMemCpy(twin, {}, original, {}, twinSize);
  b.CreateStore(nullPointer(b), record);
  RecordRef{b, recordType(b), record}.store(Known, b.CreateSelect(hasTwin, twin, original));
  llvm::Value *exchanged =
      b.CreateAtomicCmpXchg(cell, nullPointer(b), record, {}, llvm::AtomicOrdering::AcquireRelease,
                            llvm::AtomicOrdering::Acquire);
  fn.emitIf(b.CreateNot(b.CreateExtractValue(exchanged, 1)),
            [&] { callRuntime(fn, "free", {record}); });
}

llvm::Value *emitLookup(FunctionLowering &fn, llvm::Argument *given) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *original = &given[2], *size = &given[3], *definersCell = &given[4];
  llvm::Value *definerHasCell = b.CreateIsNotNull(definersCell);
  llvm::Value *cell = b.CreateSelect(definerHasCell, definersCell, &given[5]);
  const auto loadRecord = [&] {
    return atomicLoad(b, b.getPtrTy(), cell, llvm::AtomicOrdering::Acquire);
  };
  fn.emitIf(b.CreateIsNull(loadRecord()),
            [&] { makeRecord(fn, original, size, cell, definerHasCell); });
  llvm::Value *record = loadRecord();
  llvm::Value *known = RecordRef{b, recordType(b), record}.load(Known);
  llvm::Value *copy = callRuntimeAt(fn, {&given[0], &given[1]}, "__kmpc_threadprivate_cached",
                                    {known, size, record});
  return b.CreateSelect(b.CreateICmpEQ(copy, known), original, copy); // the initial thread's
}

llvm::Value *addressOf(FunctionLowering &fn, Op op, Value variable) {
  const auto global = fn.module.ir.lookup(variable.symbol()).as<GlobalOp>();
  if (!global) {
    fn.error(op, "a threadprivate variable must be a global");
    return llvm::PoisonValue::get(fn.b.getPtrTy());
  }
  if (global.threadLocal())
    return fn.value(variable);
  llvm::GlobalValue *original = fn.module.symbols.get(global.name());
  // A device's image is linked whole, and cannot refer weakly to anything outside it.
  const bool isDefinedHere =
      fn.module.isDevice() || isDefinition(global) || !original->isDeclaration();
  return threadprivateAddress(fn, callerAt(fn, op),
                              {original, fn.sizeOf(global.type()), isDefinedHere});
}

/// Calls `emit` for each variable of `copyin`, with its index and its place in `list`. The code
/// goes into functions of a few variables each.
void forEachCopyin(FunctionLowering &fn, ParallelOp op, llvm::Value *list,
                   llvm::function_ref<void(FunctionLowering &, size_t, llvm::Value *)> emit) {
  const size_t count = op.copyinVars().size();
  auto *type =
      llvm::FunctionType::get(fn.b.getVoidTy(), {fn.b.getInt32Ty(), fn.b.getPtrTy()}, false);
  for (size_t first = 0; first < count; first += copyinsPerFunction) {
    FunctionLowering part(fn, "copyin", type, op);
    if (count > copyinsPerFunction)
      part.function->addFnAttr(llvm::Attribute::NoInline);
    part.part<ThreadId>().value = part.function->getArg(0);
    for (size_t i = first; i < std::min(count, first + copyinsPerFunction); ++i)
      emit(part, i, part.b.CreateConstGEP1_64(part.b.getPtrTy(), part.function->getArg(1), i));
    part.finish();
    fn.b.CreateCall(part.function, {globalThreadId(fn, op), list});
  }
}

} // namespace

// All modules must find the same record. So its cell is defined with the variable, and the others
// refer to it weakly. If the variable is another compiler's, they share a spare cell.
llvm::Value *threadprivateAddress(FunctionLowering &fn, Caller caller,
                                  const Threadprivate &variable) {
  ModuleLowering &module = fn.module;
  llvm::PointerType *pointer = fn.b.getPtrTy();
  const llvm::StringRef name = variable.original->getName();
  const std::string cellName = ("__davit_threadprivate." + name).str();
  llvm::GlobalVariable *cell = module.output.getNamedGlobal(cellName);
  llvm::Value *spare = nullPointer(fn.b);
  if (!cell && variable.isDefinedHere)
    cell = module.commonGlobal(pointer, cellName);
  else if (!cell)
    cell = new llvm::GlobalVariable(module.output, pointer, /*isConstant=*/false,
                                    llvm::GlobalValue::ExternalWeakLinkage, nullptr, cellName);
  if (cell->isDeclaration())
    spare = module.commonGlobal(pointer, "__davit_threadprivate_spare." + name);
  else if (variable.original->hasLocalLinkage())
    cell->setLinkage(llvm::GlobalValue::InternalLinkage);
  return callHelper(fn, "threadprivate", pointer,
                    {caller.location, caller.thread, variable.original,
                     fn.b.getInt64(variable.size), cell, spare},
                    emitLookup);
}

llvm::Value *listCopyinSources(FunctionLowering &fn, ParallelOp op) {
  llvm::Value *list =
      fn.slot(llvm::ArrayType::get(fn.b.getPtrTy(), op.copyinVars().size()), "copyin");
  forEachCopyin(fn, op, list, [&](FunctionLowering &part, size_t index, llvm::Value *place) {
    part.b.CreateStore(addressOf(part, op, op.copyinVars()[index]), place);
  });
  return list;
}

void emitCopyin(FunctionLowering &fn, ParallelOp op, llvm::Value *sources) {
  const auto clause = fn.take<CopyinClause>(op);
  fn.emitIf(fn.b.CreateIsNotNull(platformOf(fn).worker(fn, Level::Team).number), [&] {
    forEachCopyin(fn, op, sources, [&](FunctionLowering &part, size_t index, llvm::Value *place) {
      llvm::Value *own = addressOf(part, op, clause.copyinVars()[index]);
      assign(part, fn.module.ir.lookup(clause.copyinSyms()[index]), loadPointer(part.b, place),
             own);
    });
  });
}

void lowerOp(FunctionLowering &fn, ThreadprivateOp op) {
  // In a taskloop the op has to stand inside the loop, but one lookup for each task is enough.
  const llvm::IRBuilderBase::InsertPointGuard comeBack(fn.b);
  if (op.parent().is<LoopNestOp>() && around(fn).innermost().is<TaskloopOp>())
    fn.b.SetInsertPoint(fn.entry()->getTerminator());
  fn.bind(op.result(), addressOf(fn, op, op.variable()));
}

} // namespace davit
