// What the lowering and the device link refuse, and the command cannot show.

#include "lower/api/Pipeline.h"
#include "lower/core/FunctionLowering.h"

#include <davit/DeviceLink.h>
#include <davit/Text.h>

#include <doctest/doctest.h>
#include <llvm/IR/Module.h>

namespace {

struct Program {
  explicit Program(llvm::StringRef text) { REQUIRE(davit::parse(module, text, "a.dvt").empty()); }

  davit::Module module;
  llvm::LLVMContext context;
  llvm::Module host{"host", context};
  davit::LowerOptions options;
};

bool says(const davit::Diagnostics &found, llvm::StringRef part) {
  return found.failed() && llvm::StringRef(found.str()).contains(part);
}

} // namespace

TEST_CASE("a clause that its op's handler does not take is an error") {
  Program program("func @f() { omp.parallel num_threads(2) if(true) { } }");
  davit::ModuleAnalysis analysis(program.module);
  davit::Diagnostics found;
  davit::ModuleLowering lowering(analysis, program.host, program.options, davit::allHandlers(),
                                 found);
  const davit::Op function = program.module.ops()[0], op = function.region(0).entry().front();
  davit::FunctionLowering fn(
      lowering, llvm::cast<llvm::Function>(lowering.symbols.get(function.symbol())), function);
  fn.handle(op, [&] { fn.take<davit::IfClause>(op); });
  CHECK_EQ(found.errorCount(), 1);
  CHECK(says(found,
             "a.dvt:1:13: error: clause 'num_threads' of 'omp.parallel' is not supported here"));
}

TEST_CASE("a malformed data layout") {
  Program program(R"(module data_layout = "nonsense")");
  CHECK(says(davit::lower(program.module, program.host), "the module's data layout is malformed"));
}

TEST_CASE("a temporary folder that does not exist") {
  Program program("func @f() { omp.target { } }");
  program.options.offload = "cpu";
  REQUIRE(davit::lower(program.module, program.host, program.options).empty());
  davit::DeviceLinkOptions options;
  options.temporaryFolder = DAVIT_SOURCE_DIR "/no such folder";
  CHECK(says(davit::linkDeviceCode(program.host, options), "cannot create a temporary folder"));
}

TEST_CASE("a module with target regions for a device and for none") {
  Program program("func @f() { omp.target { } }"), other("func @g() { omp.target { } }");
  program.options.offload = "cpu";
  REQUIRE(davit::lower(program.module, program.host, program.options).empty());
  REQUIRE(davit::lower(other.module, program.host).empty());
  CHECK(says(davit::linkDeviceCode(program.host),
             "some of its target constructs were lowered for 'cpu', and some for no device"));
}
