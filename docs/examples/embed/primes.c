// A host on LLVM's C API. It emits a function that counts primes, has Davit make the loop parallel,
// and runs it by JIT.

#include <davit-c/LLVM.h>

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  LLVMTypeRef i64;
  LLVMValueRef limit, count;
} Loop;

static const char recipe[] = "omp.declare_reduction @add : i64"
                             "  init { yield 0 }"
                             "  combiner(%a, %b) { %sum = add %a, %b  yield %sum }";

static void report(void *data, DavitSeverity severity, const char *file, unsigned line,
                   unsigned column, const char *message) {
  fprintf(data, "%s:%u:%u: %s%s\n", file, line, column, severity == DavitError ? "error: " : "",
          message);
}

// The loop's body, with blocks of its own: adds 1 to arguments[1] if arguments[0] is prime.
static LLVMValueRef emitBody(void *data, DavitModuleRef module, LLVMBuilderRef ir,
                             const LLVMValueRef *arguments, size_t count) {
  (void)count;
  LLVMTypeRef i64 = ((const Loop *)data)->i64;
  LLVMContextRef context = LLVMGetTypeContext(i64);
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir));
  LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, function, "next");
  LLVMBasicBlockRef divide = LLVMAppendBasicBlockInContext(context, function, "divide");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, function, "done");
  LLVMValueRef number = arguments[0], part = arguments[1], one = LLVMConstInt(i64, 1, 0);
  LLVMValueRef tried = davitCreateSlot(module, i64);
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
  LLVMBuildStore(ir, LLVMBuildAdd(ir, LLVMBuildLoad2(ir, i64, part, ""), found, ""), part);
  return NULL;
}

static void buildLoop(void *data, DavitModuleRef m) {
  Loop *loop = data;
  DavitTypeRef i64 = davitUseType(m, loop->i64);
  davitParse(m, recipe, strlen(recipe), "recipe");
  davitSetLocation(m, __FILE__, __LINE__, 0);

  DavitOpRef parallel = davitStartOp(m, "omp.parallel");
  davitBuild(m, parallel);
  davitBeginRegion(m, parallel, "body");

  DavitOpRef share = davitStartOp(m, "omp.wsloop");
  davitAddText(m, share, "schedule", "dynamic");
  davitAddValue(m, share, "chunk", davitInteger(m, i64, 1000));
  davitAddText(m, share, "reductionSyms", "add");
  davitAddValue(m, share, "reductionVars", davitUse(m, loop->count));
  davitBuild(m, share);
  davitBeginRegion(m, share, "body");

  DavitOpRef nest = davitStartOp(m, "omp.loop_nest");
  davitAddValue(m, nest, "lowerBounds", davitInteger(m, i64, 2));
  davitAddValue(m, nest, "upperBounds", davitUse(m, loop->limit));
  davitAddValue(m, nest, "steps", davitInteger(m, i64, 1));
  davitBuild(m, nest);
  DavitBlockRef iteration = davitBeginRegion(m, nest, "body");

  DavitOpRef body = davitStartOp(m, "host");
  davitAddValue(m, body, "arguments", davitArgument(m, iteration, 0));
  davitAddValue(m, body, "arguments", davitBoundArgument(m, share, "reductionVars", 0));
  davitSetCallback(m, body, emitBody, loop, 0);
  davitBuild(m, body);

  davitEndRegion(m);
  davitEndRegion(m);
  davitEndRegion(m);
}

// Emits int64_t countPrimes(int64_t limit).
static bool emitFunction(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef i64 = LLVMInt64TypeInContext(context);
  LLVMValueRef function = LLVMAddFunction(module, "countPrimes", LLVMFunctionType(i64, &i64, 1, 0));
  LLVMBuilderRef ir = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(ir, LLVMAppendBasicBlockInContext(context, function, "entry"));
  Loop loop = {i64, LLVMGetParam(function, 0), LLVMBuildAlloca(ir, i64, "count")};
  LLVMBuildStore(ir, LLVMConstNull(i64), loop.count);

  DavitContextRef davit = davitCreateContext(report, stderr);
  const bool lowered = davitLowerInPlace(davit, ir, buildLoop, &loop);
  davitDisposeContext(davit);

  LLVMBuildRet(ir, LLVMBuildLoad2(ir, i64, loop.count, ""));
  LLVMDisposeBuilder(ir);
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
