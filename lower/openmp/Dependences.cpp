#include "lower/openmp/Dependences.h"

#include "lower/openmp/StoreStamps.h"
#include "lower/runtime/Runtime.h"

namespace davit {
namespace {

/// libomp's `kmp_depend_info_t`: an address, a length that it never reads, and flags.
llvm::StructType *recordType(FunctionLowering &fn) {
  return llvm::StructType::get(fn.b.getPtrTy(), fn.b.getInt64Ty(), fn.b.getInt8Ty());
}

void storeKind(FunctionLowering &fn, llvm::Value *record, DependKind kind) {
  using enum llvm::omp::RTLDependenceKindTy;
  // In the order of DependKind. libomp treats `out` as `inout`.
  constexpr std::array flags{DepUnknown,       DepIn,       DepInOut,   DepInOut,
                             DepMutexInOutSet, DepInOutSet, DepUnknown, DepOmpAllMem};
  fn.b.CreateStore(fn.b.getInt8(uint8_t(flags[unsigned(kind)])),
                   fn.b.CreateStructGEP(recordType(fn), record, 2));
}

void storeRecord(FunctionLowering &fn, llvm::Value *record, DependKind kind, llvm::Value *address) {
  const bool everything = kind == DependKind::AllMemory;
  fn.b.CreateStore(everything ? nullPointer(fn.b) : forReading(fn, address), record);
  fn.b.CreateStore(fn.b.getInt64(1), fn.b.CreateStructGEP(recordType(fn), record, 1));
  storeKind(fn, record, kind);
}

} // namespace

Dependences::Dependences(FunctionLowering &lowering, Op construct)
    : fn(lowering), op(construct), clause(lowering.take<DependClause>(construct)) {}

Dependences::Records Dependences::emitRecords(llvm::Value *extra) const {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = recordType(fn);
  const size_t count = clause.dependVars().size(), all = count + (extra ? 1 : 0);
  llvm::Value *list = fn.slot(llvm::ArrayType::get(type, all), "dependences");
  for (size_t i = 0; i < count; ++i) {
    llvm::Value *record = b.CreateConstGEP1_64(type, list, i),
                *address = fn.value(clause.dependVars()[i]);
    if (clause.dependKinds()[i] == DependKind::Depobj)
      b.CreateStore(b.CreateLoad(type, b.CreateLoad(b.getPtrTy(), address)), record);
    else
      storeRecord(fn, record, clause.dependKinds()[i], address);
  }
  if (extra)
    storeRecord(fn, b.CreateConstGEP1_64(type, list, count), DependKind::Inout, extra);
  return {b.getInt32(all), list};
}

void Dependences::wait() const {
  if (!clause)
    return;
  const Records records = emitRecords();
  llvm::Value *noOthers = fn.b.getInt32(0), *notNowait = fn.b.getInt32(0);
  callRuntimeAt(fn, op, "__kmpc_omp_taskwait_deps_51",
                {records.count, records.first, noOthers, nullPointer(fn.b), notNowait});
}

void Dependences::submit(llvm::Value *task, Records records) const {
  callRuntimeAt(fn, op, "__kmpc_omp_task_with_deps",
                {task, records.count, records.first, fn.b.getInt32(0), nullPointer(fn.b)});
}

void Dependences::submit(llvm::Value *task) const {
  if (clause)
    return submit(task, emitRecords());
  callRuntimeAt(fn, op, "__kmpc_omp_task", {task});
}

// The follower's own address links the two.
void Dependences::submit(llvm::Value *task, llvm::Value *follower) const {
  submit(task, emitRecords(follower));
  llvm::Value *link = fn.slot(recordType(fn), "link");
  storeRecord(fn, link, DependKind::Inout, follower);
  submit(follower, {fn.b.getInt32(1), link});
}

// A depend object points to one record on the heap.
void lowerOp(FunctionLowering &fn, DepobjOp op) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *object = fn.value(op.object());
  if (op.address()) {
    llvm::Value *record = allocateFrom(fn, op, nullptr, recordType(fn));
    storeRecord(fn, record, op.kind(), fn.value(op.address()));
    b.CreateStore(record, object);
  } else if (op.kind() != DependKind::None) {
    storeKind(fn, b.CreateLoad(b.getPtrTy(), object), op.kind());
  } else {
    deallocate(fn, op, b.CreateLoad(b.getPtrTy(), object));
    b.CreateStore(nullPointer(b), object);
  }
}

} // namespace davit
