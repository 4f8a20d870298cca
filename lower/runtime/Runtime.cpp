#include "lower/runtime/Runtime.h"

#include "lower/runtime/Routines.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace davit {
namespace {

/// The records of source locations, by their text and flags, and their strings, by their text.
struct SourceLocations : llvm::StringMap<llvm::Constant *> {};

std::string locationTextOf(FunctionLowering &fn, Op op) {
  if (!op)
    return locationText("unknown", "unknown", 0, 0);
  const Location location = op.location();
  const llvm::StringRef function = op.topLevel().symbol().str();
  if (const llvm::DILocation *host = fn.b.getCurrentDebugLocation(); host && !location.file)
    return locationText(host->getFilename(), function, host->getLine(), host->getColumn());
  return locationText(location.file ? location.file.str() : "unknown", function, location.line,
                      location.column);
}

/// `omp_default_mem_alloc`, which unlike the null allocator no setting can change.
llvm::Value *ordinaryMemory(llvm::IRBuilderBase &b) {
  return b.CreateIntToPtr(b.getInt64(1), b.getPtrTy());
}

llvm::Type *withHandle(llvm::Type *type) {
  return llvm::StructType::get(type, llvm::PointerType::get(type->getContext(), 0));
}

} // namespace

// libomptarget ends the program if the last two fields are anything but an `int`.
std::string locationText(llvm::StringRef first, llvm::StringRef second, unsigned line,
                         unsigned column) {
  const auto field = [](llvm::StringRef name) {
    std::string text = name.str();
    std::ranges::replace_if(text, [](char c) { return c == ';' || c == '\0'; }, '_');
    return text;
  };
  constexpr unsigned largest = INT32_MAX;
  return (";" + field(first) + ";" + field(second) + ";" + llvm::Twine(std::min(line, largest)) +
          ";" + llvm::Twine(std::min(column, largest)) + ";;")
      .str();
}

llvm::Constant *sourceLocation(FunctionLowering &fn, Op op, Purpose purpose) {
  ModuleLowering &module = fn.module;
  auto &known = module.part<SourceLocations>();
  const std::string text = locationTextOf(fn, op);
  llvm::Constant *&record = known[text + std::to_string(unsigned(purpose))];
  if (record)
    return record;
  llvm::Constant *&string = known[text];
  if (!string)
    string = module.createString(text);
  llvm::Constant *zero = fn.b.getInt32(0);
  llvm::Constant *flags =
      fn.b.getInt32(unsigned(purpose) | unsigned(llvm::omp::OMP_IDENT_FLAG_KMPC));
  return record = module.createConstant(llvm::ConstantStruct::getAnon(
             {zero, flags, zero, fn.b.getInt32(text.size()), string}));
}

llvm::Value *globalThreadId(FunctionLowering &fn, Op op) {
  llvm::Value *&known = fn.part<ThreadId>().value;
  if (!known) {
    llvm::Constant *location = sourceLocation(fn, op);
    const llvm::IRBuilderBase::InsertPointGuard comeBack(fn.b);
    fn.b.SetInsertPoint(fn.entry()->getTerminator());
    known = callRuntime(fn, "__kmpc_global_thread_num", {location});
  }
  return known;
}

Caller callerAt(FunctionLowering &fn, Op op, Purpose purpose) {
  return {sourceLocation(fn, op, purpose), globalThreadId(fn, op)};
}

llvm::CallInst *callRuntime(FunctionLowering &fn, RuntimeFunction function,
                            llvm::ArrayRef<llvm::Value *> arguments) {
  ModuleLowering &module = fn.module;
  // An internal symbol of the IR that happens to have the same name is renamed.
  if (llvm::GlobalValue *other = module.output.getNamedValue(function.name());
      other && other->hasLocalLinkage() &&
      other == module.symbols.lookup(module.ir.lookup(function.name()).symbol()))
    other->setName(function.name() + ".local");
  llvm::Value *callee = ownRoutine(module, function.declareIn(module.output).getCallee());
  llvm::CallInst *call = callRuntime(fn.b, function, arguments, callee);
  call->setDoesNotThrow();
  return call;
}

llvm::CallInst *callRuntimeAt(FunctionLowering &fn, Caller caller, RuntimeFunction function,
                              llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Value *, 8> all{caller.location, caller.thread};
  llvm::append_range(all, arguments);
  return callRuntime(fn, function, all);
}

llvm::Value *teamSize(FunctionLowering &fn) {
  return callRuntime(fn, "__kmpc_bound_num_threads", {nullPointer(fn.b)});
}

llvm::Value *nestingLevel(FunctionLowering &fn) { return callRuntime(fn, "omp_get_level"); }

// To free an offload device's memory, libomp needs the allocator again. A task's cleanup no longer
// has that operand, so the handle is stored after the value.
llvm::Value *allocateFrom(FunctionLowering &fn, Op op, llvm::Value *allocator, llvm::Type *type,
                          llvm::Value *count, uint64_t align) {
  llvm::IRBuilder<> &b = fn.b;
  assert(!(allocator && count) && "the handle has room after one value only");
  llvm::Type *whole = allocator ? withHandle(type) : type;
  align = std::max(align, fn.module.output.getDataLayout().getABITypeAlign(whole).value());
  llvm::Value *size = b.getInt64(std::max<uint64_t>(fn.module.sizeOf(whole), 1));
  llvm::Value *handle = allocator ? b.CreateIntToPtr(allocator, b.getPtrTy()) : ordinaryMemory(b);
  llvm::Value *memory = callRuntime(
      fn, "__kmpc_aligned_alloc",
      {globalThreadId(fn, op), b.getInt64(align), count ? b.CreateMul(count, size) : size, handle});
  if (allocator)
    b.CreateStore(handle, b.CreateStructGEP(whole, memory, 1));
  return memory;
}

void deallocate(FunctionLowering &fn, Op op, llvm::Value *memory, llvm::Type *type) {
  llvm::Value *handle =
      type ? RecordRef{fn.b, withHandle(type), memory}.load(1) : ordinaryMemory(fn.b);
  callRuntime(fn, "__kmpc_free", {globalThreadId(fn, op), memory, handle});
}

llvm::Type *lockType(FunctionLowering &fn) { return llvm::ArrayType::get(fn.b.getInt32Ty(), 8); }

void emitLocked(FunctionLowering &fn, Op op, llvm::Value *lock, Emit body) {
  callRuntimeAt(fn, op, "__kmpc_critical", {lock});
  body();
  callRuntimeAt(fn, op, "__kmpc_end_critical", {lock});
}

} // namespace davit
