// The signatures of runtime functions, and the scanner of LLVM IR.

#include "lower/core/InstructionEffects.h"
#include "lower/runtime/RuntimeFunction.h"

#include <doctest/doctest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SourceMgr.h>

using namespace davit;

TEST_CASE("signatures are those that LLVM gives the same functions") {
  llvm::LLVMContext context;
  llvm::Module module("", context);
  llvm::OpenMPIRBuilder builder(module);
  builder.initialize();
  const auto check = [&](RuntimeFunction own, llvm::omp::RuntimeFunction ofLlvm) {
    CHECK_EQ(own.type(context), builder.getOrCreateRuntimeFunctionPtr(ofLlvm)->getFunctionType());
  };
  check("__kmpc_fork_call", llvm::omp::OMPRTL___kmpc_fork_call);
  check("__kmpc_omp_task_alloc", llvm::omp::OMPRTL___kmpc_omp_task_alloc);
  check("__kmpc_dispatch_init_8u", llvm::omp::OMPRTL___kmpc_dispatch_init_8u);
  check("__kmpc_kernel_parallel", llvm::omp::OMPRTL___kmpc_kernel_parallel);
  check("__kmpc_parallel_60", llvm::omp::OMPRTL___kmpc_parallel_60);
  check("__kmpc_target_deinit", llvm::omp::OMPRTL___kmpc_target_deinit);
}

TEST_CASE("an argument of the wrong width, kind or number is not accepted") {
  llvm::LLVMContext context;
  llvm::IRBuilder<> b(context);
  llvm::Value *pointer = llvm::ConstantPointerNull::get(b.getPtrTy()), *thread = b.getInt32(0);
  const RuntimeFunction barrier = "__kmpc_barrier", fork = "__kmpc_fork_call";
  CHECK(barrier.accepts({pointer, thread}));
  CHECK_FALSE(barrier.accepts({pointer, b.getInt64(0)}));
  CHECK_FALSE(barrier.accepts({thread, thread}));
  CHECK_FALSE(barrier.accepts({pointer}));
  CHECK_FALSE(barrier.accepts({pointer, thread, thread}));
  CHECK(fork.accepts({pointer, thread, pointer, b.getInt64(0)}));
  CHECK_FALSE(fork.accepts({pointer, thread}));
}

TEST_CASE("LLVM's instructions have effects in the same terms as Davit's ops") {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(R"(
    declare double @sin(double)
    declare void @elsewhere()
    define void @f(ptr %p) {
      %own = alloca i32
      store i32 1, ptr %own
      store i32 1, ptr %p
      %x = load atomic i32, ptr %p monotonic, align 4
      fence seq_cst
      %y = call double @sin(double 1.0)
      call void @elsewhere()
      ret void
    })",
                                                error, context);
  REQUIRE(module);
  const EffectSet expected[] = {{},
                                {},
                                Effect::Writes,
                                atomicEffects,
                                atomicEffects | Effect::Fences,
                                {},
                                Effect::CallsUnknown,
                                {}};
  for (const auto [instruction, effects] :
       llvm::zip_equal(llvm::instructions(module->getFunction("f")), expected))
    CHECK(effectsOf(instruction) == effects);
}
