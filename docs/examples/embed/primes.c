// A host on LLVM's C API. It emits a function that counts primes, has Davit make the loop parallel,
// and runs it by JIT.

#include <davit-c/LLVM.h>

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

#include <stdio.h>
#include <stdlib.h>

static void report(void *data, DavitSeverity severity, const char *file, unsigned line,
                   unsigned column, const char *message) {
  fprintf(data, "%s:%u:%u: %s%s\n", file, line, column, severity == DavitError ? "error: " : "",
          message);
}

// Adds 1 to `count` if `number` is prime. This code knows nothing of threads.
static void emitTest(LLVMBuilderRef ir, LLVMValueRef number, LLVMValueRef count) {
  LLVMTypeRef i64 = LLVMTypeOf(number);
  LLVMContextRef context = LLVMGetTypeContext(i64);
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir));
  LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, function, "next");
  LLVMBasicBlockRef divide = LLVMAppendBasicBlockInContext(context, function, "divide");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, function, "done");
  LLVMValueRef one = LLVMConstInt(i64, 1, 0);
  LLVMValueRef tried = LLVMBuildAlloca(ir, i64, "tried");
  LLVMBuildStore(ir, one, tried);
  LLVMBuildBr(ir, next);

  LLVMPositionBuilderAtEnd(ir, next);
  LLVMValueRef divisor = LLVMBuildAdd(ir, LLVMBuildLoad2(ir, i64, tried, ""), one, "");
  LLVMBuildStore(ir, divisor, tried);
  LLVMValueRef square = LLVMBuildMul(ir, divisor, divisor, "");
  LLVMValueRef isPrime = LLVMBuildICmp(ir, LLVMIntSGT, square, number, "");
  LLVMBuildCondBr(ir, isPrime, done, divide);

  LLVMPositionBuilderAtEnd(ir, divide);
  LLVMBuildCondBr(ir, LLVMBuildIsNull(ir, LLVMBuildSRem(ir, number, divisor, ""), ""), done, next);

  LLVMPositionBuilderAtEnd(ir, done);
  LLVMValueRef found = LLVMBuildZExt(ir, isPrime, i64, "");
  LLVMBuildStore(ir, LLVMBuildAdd(ir, LLVMBuildLoad2(ir, i64, count, ""), found, ""), count);
}

// Emits int64_t countPrimes(int64_t limit).
static bool emitFunction(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef i64 = LLVMInt64TypeInContext(context);
  LLVMValueRef function = LLVMAddFunction(module, "countPrimes", LLVMFunctionType(i64, &i64, 1, 0));
  LLVMBuilderRef ir = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(ir, LLVMAppendBasicBlockInContext(context, function, "entry"));
  LLVMValueRef count = LLVMBuildAlloca(ir, i64, "count");
  LLVMBuildStore(ir, LLVMConstNull(i64), count);

  DavitContextRef settings = davitCreateContext(report, stderr);
  DavitModuleRef davit = davitCreateModule(settings);
  LLVMValueRef number = davitPlaceholder(davit, ir, i64);
  LLVMValueRef arguments[] = {count, number, LLVMGetParam(function, 0)};
  LLVMValueRef loop = davitBeginMark(davit, ir,
                                     "omp.parallel "
                                     "omp.wsloop schedule(dynamic, 1000) reduction(@add %0) "
                                     "omp.loop_nest %1 = 2 to %2 step 1",
                                     arguments, 3);
  emitTest(ir, number, count);
  davitEndMark(davit, ir, loop, NULL, NULL);
  LLVMBuildRet(ir, LLVMBuildLoad2(ir, i64, count, ""));
  LLVMDisposeBuilder(ir);

  const bool lowered = davitLowerMarks(davit, module);
  davitDisposeModule(davit);
  davitDisposeContext(settings);
  return lowered;
}

static void check(LLVMErrorRef error) {
  if (!error)
    return;
  fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
  exit(1);
}

int main(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMOrcLLJITRef jit;
  check(LLVMOrcCreateLLJIT(&jit, NULL));
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("primes", context);
  LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(jit));
  LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit));
  if (!emitFunction(module))
    return 1;

  LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
  check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit),
                                    LLVMOrcCreateNewThreadSafeModule(module, shared)));
  LLVMOrcDisposeThreadSafeContext(shared);
  LLVMOrcExecutorAddress address;
  check(LLVMOrcLLJITLookup(jit, &address, "countPrimes"));
  const int64_t limit = 100000, primes = ((int64_t (*)(int64_t))address)(limit);
  printf("%lld primes below %lld\n", (long long)primes, (long long)limit);
  check(LLVMOrcDisposeLLJIT(jit));
  return 0;
}
