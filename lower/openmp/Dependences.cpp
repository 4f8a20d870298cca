#include "lower/openmp/Dependences.h"

#include "lower/openmp/StoreStamps.h"
#include "lower/runtime/Runtime.h"

namespace davit {
namespace {

/// The fields of libomp's `kmp_depend_info_t`. It never reads the length.
enum Field : uint8_t { Address, Length, Flags };
llvm::StructType *recordType(FunctionLowering &fn) {
  return llvm::StructType::get(fn.b.getPtrTy(), fn.b.getInt64Ty(), fn.b.getInt8Ty());
}

void storeKind(FunctionLowering &fn, llvm::Value *record, DependKind kind) {
  using enum llvm::omp::RTLDependenceKindTy;
  // In the order of DependKind. libomp treats `out` as `inout`.
  constexpr std::array flags{DepUnknown,       DepIn,       DepInOut,   DepInOut,
                             DepMutexInOutSet, DepInOutSet, DepUnknown, DepOmpAllMem};
  RecordRef{fn.b, recordType(fn), record}.store(Flags,
                                                fn.b.getInt8(uint8_t(flags[unsigned(kind)])));
}

void storeRecord(FunctionLowering &fn, llvm::Value *record, DependKind kind, llvm::Value *address) {
  const bool everything = kind == DependKind::AllMemory;
  fn.b.CreateStore(everything ? nullPointer(fn.b) : forReading(fn, address), record);
  RecordRef{fn.b, recordType(fn), record}.store(Length, fn.b.getInt64(1));
  storeKind(fn, record, kind);
}

} // namespace

Dependences::Dependences(FunctionLowering &lowering, Op construct)
    : fn(lowering), op(construct), clause(lowering.take<DependClause>(construct)) {}

Dependences::Records Dependences::emitRecords(llvm::Value *extra) const {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *type = recordType(fn);
  const size_t count = clause.dependVars().size(), all = count + (extra ? 1 : 0);
  const RecordRef list = fn.recordSlot(llvm::ArrayType::get(type, all), "dependences");
  for (size_t i = 0; i < count; ++i) {
    llvm::Value *record = list.at(i), *address = fn.value(clause.dependVars()[i]);
    if (clause.dependKinds()[i] == DependKind::Depobj)
      b.CreateStore(b.CreateLoad(type, loadPointer(b, address)), record);
    else
      storeRecord(fn, record, clause.dependKinds()[i], address);
  }
  if (extra)
    storeRecord(fn, list.at(count), DependKind::Inout, extra);
  return {b.getInt32(all), list.address};
}

void Dependences::wait() const {
  if (!clause)
    return;
  const Records records = emitRecords();
  llvm::Value *noOthers = fn.b.getInt32(0), *notNowait = fn.b.getInt32(0);
  callRuntimeAt(fn, op, "__kmpc_omp_taskwait_deps_51",
                {records.count, records.first, noOthers, nullPointer(fn.b), notNowait});
}

void Dependences::submit(llvm::Value *task, llvm::Value *follower) const {
  assert((clause || !follower) && "only a task with dependences has a follower");
  const auto submitWith = [&](llvm::Value *which, Records records) {
    callRuntimeAt(fn, op, "__kmpc_omp_task_with_deps",
                  {which, records.count, records.first, fn.b.getInt32(0), nullPointer(fn.b)});
  };
  if (clause)
    submitWith(task, emitRecords(follower));
  else
    callRuntimeAt(fn, op, "__kmpc_omp_task", {task});
  if (follower) { // both tasks get an `inout` dependence on its address, which orders them
    llvm::Value *link = fn.slot(recordType(fn), "link");
    storeRecord(fn, link, DependKind::Inout, follower);
    submitWith(follower, {fn.b.getInt32(1), link});
  }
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
    storeKind(fn, loadPointer(b, object), op.kind());
  } else {
    deallocate(fn, op, loadPointer(b, object));
    b.CreateStore(nullPointer(b), object);
  }
}

} // namespace davit
