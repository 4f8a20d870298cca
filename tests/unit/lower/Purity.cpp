// Lowering rewires block arguments in its own tables only: the IR stays as it was.

#include <davit/Lower.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <doctest/doctest.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace {

std::string textOf(const davit::Module &module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  davit::print(module, os);
  return text;
}

std::string lowered(davit::Module &module, const davit::LowerOptions &options) {
  llvm::LLVMContext context;
  llvm::Module host("test", context);
  const davit::Diagnostics found = davit::lower(module, host, options);
  CHECK_MESSAGE(!found.failed(), found.str());
  CHECK_FALSE(llvm::verifyModule(host, &llvm::errs()));
  std::string text;
  llvm::raw_string_ostream(text) << host;
  return text;
}

} // namespace

TEST_CASE(
    "every host program prints the same and verifies after lowering, and lowers alike twice") {
  unsigned programs = 0;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(DAVIT_SOURCE_DIR "/tests/programs/host", error), end;
       file != end; file.increment(error)) {
    if (!llvm::StringRef(file->path()).ends_with(".dvt"))
      continue;
    CAPTURE(file->path());
    const auto source = llvm::MemoryBuffer::getFile(file->path());
    REQUIRE(bool(source));
    davit::Module module;
    REQUIRE(davit::parse(module, (*source)->getBuffer(), file->path()).str() == "");

    const std::string before = textOf(module);
    davit::LowerOptions options;
    options.debugInfo = ++programs % 2 == 0;
    const std::string first = lowered(module, options);
    CHECK(textOf(module) == before);
    CHECK(davit::verify(module).str() == "");
    CHECK(lowered(module, options) == first);
  }
  CHECK(programs > 10);
}
