// The descriptor programs depend on map finalization: lowering alone refuses them.

#include "lower/api/Pipeline.h"
#include "lower/offload/Offloading.h"
#include "lower/prepare/FinalizeMaps.h"
#include "tests/unit/text/Text.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace davit;

namespace {

std::string errorsOfLowering(Module &module) {
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  const LowerOptions options{.offload = "cpu"};
  Diagnostics diagnostics;
  ModuleAnalysis analysis(module);
  ModuleLowering lowering(analysis, host, options, allHandlers(), diagnostics);
  lowering.symbols.requestHostDefinitions();
  Offloading(lowering).finish();
  return diagnostics.str();
}

} // namespace

TEST_CASE("descriptors are lowered only after the pass") {
  const auto file =
      llvm::MemoryBuffer::getFile(DAVIT_SOURCE_DIR "/tests/programs/target/descriptors.dvt");
  REQUIRE(bool(file));
  Module module;
  REQUIRE_EQ(parse(module, (*file)->getBuffer(), "a.dvt").str(), "");
  CHECK_NE(errorsOfLowering(module).find("'descriptor'"), std::string::npos);
  CHECK_EQ(finalizeMaps(module, 1).str(), "");
  CHECK_EQ(errorsOfLowering(module), "");
}
