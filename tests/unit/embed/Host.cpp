#include "tests/unit/embed/Host.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

#include <cstdlib>

static void check(LLVMErrorRef error) {
  if (!error)
    return;
  FAIL_CHECK(std::string(LLVMGetErrorMessage(error)));
  std::abort();
}

int64_t runAndDispose(LLVMModuleRef module, int64_t argument) {
  LLVMVerifyModule(module, LLVMAbortProcessAction, nullptr);
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, nullptr));
  LLVMOrcThreadSafeContextRef context =
      LLVMOrcCreateNewThreadSafeContextFromLLVMContext(LLVMGetModuleContext(module));
  check(LLVMOrcLLJITAddLLVMIRModule(jit, LLVMOrcLLJITGetMainJITDylib(jit),
                                    LLVMOrcCreateNewThreadSafeModule(module, context)));
  LLVMOrcDisposeThreadSafeContext(context);
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit, &address, "run"));
  const int64_t result = reinterpret_cast<int64_t (*)(int64_t)>(address)(argument);
  check(LLVMOrcDisposeLLJIT(jit));
  return result;
}
