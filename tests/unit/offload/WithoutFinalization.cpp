// The descriptor programs depend on map finalization: lowering alone refuses them.

#include "lower/ModuleLowering.h"
#include "lower/openmp/Platform.h"
#include "lower/prepare/FinalizeMaps.h"
#include "lower/target/Offloading.h"
#include "tests/unit/text/Text.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace davit;

namespace {

std::string errorsOfLowering(Module &module) {
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  const LowerOptions options{.offload = "cpu"};
  Diagnostics diagnostics;
  Platform libomp;
  ModuleLowering lowering(module, host, options, libomp, diagnostics);
  lowering.requestHostDefinitions();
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
