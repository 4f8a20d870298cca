// What must hold for any input: it is refused with a location, or it prints to a fixed point and
// lowers to valid LLVM IR, for the host and for the device.

#include "lower/device/DeviceFormat.h"
#include "tests/fuzz/Fuzz.h"

#include <davit/Import.h>
#include <davit/Lower.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/xxhash.h>

namespace davit::fuzz {
namespace {

std::string printed(const Module &module, bool locations) {
  std::string text;
  llvm::raw_string_ostream os(text);
  print(module, os, {locations});
  return text;
}

void checkRoundTrip(const Module &module, bool locations) {
  const std::string text = printed(module, locations);
  Module again;
  const Diagnostics found = parse(again, text, "again.dvt");
  require(found.empty(), "printed text parses: " + found.str());
  require(printed(again, locations) == text, "printing is a fixed point");
  require(!verify(again).failed(), "printed text verifies");
}

/// Whether the module has something that Davit hands to LLVM unchecked.
bool leavesChecksToLlvm(const Module &module) {
  bool any = false;
  const auto inspect = [&](Op op) {
    any |= op.is<IntrinsicOp>() || TailClause(op) || CallingConventionClause(op) ||
           op.symbol().str().starts_with("llvm.");
    for (auto [field, kind] : llvm::enumerate(op.info().fields))
      any |= kind.storage == Storage::Attributes && op.isPresent(field);
  };
  for (const Op op : module.ops())
    op.walk(inspect);
  return any;
}

/// Whether every op has a place, and the module no attribute that an error could be about.
bool isLocated(const Module &module) {
  bool all = !module.attributes();
  for (const Op topLevel : module.ops())
    topLevel.walk([&](Op op) { all &= op.location().line != 0; });
  return all;
}

void checkDevice(const llvm::GlobalVariable &carrier) {
  const auto *data = llvm::cast<llvm::ConstantDataArray>(carrier.getInitializer());
  const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(data->getRawDataValues());
  llvm::SmallVector<llvm::object::OffloadFile> files;
  llvm::cantFail(llvm::object::extractOffloadBinaries(*aligned, files));
  llvm::LLVMContext context;
  auto device = llvm::parseBitcodeFile({files[0].getBinary()->getImage(), ""}, context);
  require(device && !llvm::verifyModule(**device, &llvm::errs()), "the device's IR is valid");
}

bool checkLowering(Module &module, uint64_t choice) {
  const LowerOptions options = optionsFor(choice);
  llvm::LLVMContext context;
  llvm::Module host("host", context);
  const Diagnostics found = lower(module, host, options);
  const std::string details = " with --offload=" + options.offload + "\n" + found.str();

  require(!llvm::verifyModule(host, &llvm::errs()), "the host's IR is valid" + details);
  require(!verify(module).failed(), "the IR still verifies" + details);
  for (const Diagnostic &diagnostic : found) {
    require(diagnostic.line != 0 || !isLocated(module), "errors are located" + details);
    require(!llvm::StringRef(diagnostic.message).starts_with("LLVM rejects") ||
                leavesChecksToLlvm(module),
            "Davit's own code is valid" + details);
  }
  checkDeviceCode(host);
  return !found.failed();
}

} // namespace

void require(bool holds, const llvm::Twine &promise) {
  if (holds)
    return;
  llvm::errs() << "broken promise: " << promise << "\n";
  std::abort();
}

LowerOptions optionsFor(uint64_t choice) {
  static constexpr const char *devices[] = {"none", "cpu", "simt", "sm_80"};
  LowerOptions options;
  options.offload = devices[choice % 4];
  options.debugInfo = (choice & 12) == 0;
  options.runtimeSchedules = (choice & 48) == 0;
  options.genericKernels = (choice & 384) == 0;
  return options;
}

void checkDeviceCode(const llvm::Module &host) {
  for (const llvm::GlobalVariable &global : host.globals())
    if (global.getSection() == format::codeSection && global.hasPrivateLinkage())
      checkDevice(global);
}

bool exercise(llvm::StringRef text, Language language) {
  Module module;
  const bool isText = language == Language::Dvt;
  const Diagnostics found =
      isText ? parse(module, text, "a.dvt") : importMlir(module, text, "a.mlir");
  if (found.failed() || verify(module).failed()) {
    printed(module, /*locations=*/false);
    return false;
  }
  // The text picks the options, so that a saved input fails again.
  const uint64_t choice = llvm::xxh3_64bits(text);
  checkRoundTrip(module, (choice & 64) != 0);
  return checkLowering(module, choice);
}

} // namespace davit::fuzz
