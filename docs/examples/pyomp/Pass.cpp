// The functions that PyOMP calls through `ctypes`.

#include "Adapter.h"

#include <davit/DeviceLink.h>
#include <davit/Marks.h>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace pyomp {
namespace {

enum Status : uint8_t { Success, BadArguments, BadBitcode, Refused };
using Writer = void (*)(const void *bytes, size_t size);

bool hasOrderedRegions(Module &module) {
  return any_of(module, [](Function &function) {
    return any_of(Region::all(function),
                  [](const Region &region) { return region.directive() == "ORDERED"; });
  });
}

/// Returns the device.
Expected<std::string> adapt(Module &module) {
  dropDeviceCopy(module);
  Expected<std::string> device = chooseDevice(module);
  if (!device)
    return device;
  bool isCpu = *device == "cpu";
  // A front end that marks no `ordered` region has dropped them, and they may be anywhere.
  bool ordersBodies = !hasOrderedRegions(module);
  for (Function &function : module) {
    References references(function);
    for (Region &region : Region::all(function)) {
      if (Error error = region.isOffloaded() ? adaptOffload(region, references, !isCpu)
                                             : adaptVariables(region, references))
        return error;
      region.commit();
      if (ordersBodies && region.find("ORDERED"))
        if (Error error = orderBody(region))
          return error;
    }
  }
  if (isCpu)
    passRuntime(module);
  return device;
}

bool show(const davit::Diagnostics &found) {
  errs() << found.str();
  return !found.failed();
}

bool show(Error error) {
  bool failed = bool(error);
  logAllUnhandledErrors(std::move(error), errs());
  return !failed;
}

bool lower(Module &module) {
  davit::LowerOptions options;
  if (!show(adapt(module).moveInto(options.offload)))
    return false;
  davit::DeviceLinkOptions link;
  link.lld = DAVIT_LLD;
  return show(davit::lowerMarks(module, options)) && show(davit::linkDeviceCode(module, link));
}

/// Writes an object file if `start` is not null, and otherwise bitcode.
Status run(const char *bitcode, size_t size, const char *start, Writer write) {
  if (!bitcode || size == 0 || !write)
    return BadArguments;
  LLVMContext context;
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(StringRef(bitcode, size), "pyomp"), context);
  if (!module)
    errs() << "error: " << toString(module.takeError()) << "\n";
  if (!module || verifyModule(**module, &errs()))
    return BadBitcode;
  if (!lower(**module))
    return Refused;
  SmallVector<char, 0> lowered;
  raw_svector_ostream stream(lowered);
  if (!start)
    WriteBitcodeToFile(**module, stream);
  else if (!show(writeObject(**module, start, stream)))
    return Refused;
  write(lowered.data(), lowered.size());
  return Success;
}

} // namespace
} // namespace pyomp

/// Lowers the bitcode's directives, and passes the resulting bitcode to `write`.
extern "C" int runIntrinsicsOpenMPPass(const char *bitcode, size_t size, pyomp::Writer write) {
  return pyomp::run(bitcode, size, nullptr, write);
}

/// The same for a Numba whose LLVM cannot read Davit's bitcode: `write` gets an optimized object
/// file. Its function named `start` runs the constructors, and must be called once it is loaded.
extern "C" int runIntrinsicsOpenMPPassToObject(const char *bitcode, size_t size, const char *start,
                                               pyomp::Writer write) {
  return start && *start ? pyomp::run(bitcode, size, start, write) : pyomp::BadArguments;
}
