// The steps from the inputs' bitcode to registration code.

#include <davit/DeviceLink.h>

#include "lower/codegen/Codegen.h"
#include "lower/link/DeviceProgram.h"
#include "lower/link/HostModule.h"
#include "lower/link/Image.h"
#include "lower/link/LocatedError.h"
#include "lower/link/MapRuntime.h"
#include "lower/link/gpu/GpuRuntime.h"
#include "lower/link/gpu/Legalize.h"
#include "lower/target/DeviceFormat.h"

#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/Constants.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::Error;
using llvm::Expected;

/// LLVM takes the oldest PTX that a GPU allows. Variable-sized stack slots came with 7.3.
llvm::StringRef featuresOf(llvm::StringRef device) {
  constexpr llvm::StringRef older[] = {"sm_70", "sm_72", "sm_75", "sm_80", "sm_86"};
  return llvm::is_contained(older, device) ? "+ptx73" : "";
}

Expected<Image> buildImage(DeviceProgram &program, const DeviceLinkOptions &options) {
  llvm::Module &module = program.module();
  bool isNvidia = module.getTargetTriple().isNVPTX();
  auto machine =
      createTargetMachine(module.getTargetTriple(), options.optimization,
                          isNvidia ? program.device() : "", featuresOf(program.device()));
  if (!machine)
    return machine.takeError();
  module.setDataLayout((*machine)->createDataLayout());

  if (Error error = program.addLibraries(options.libraries))
    return error;
  bool isCpu = program.device() == "cpu";
  if (isCpu)
    defineCpuDeviceRoutines(module);
  if (Error error = isCpu ? program.seal() : gpu::completeProgram(program, options))
    return error;
  if (Error error = optimize(module, **machine))
    return error;
  if (program.device() == "simt")
    gpu::instrumentForSimt(module);
  return isNvidia ? buildCubin(module, **machine, options)
                  : buildSharedObject(module, **machine, options);
}

/// Builds the image, and gives the host the map runtime that goes with it.
Expected<Image> completeProgram(llvm::Module &host, DeviceProgram &program, MapRuntimeUsers users,
                                const DeviceLinkOptions &options) {
  Expected<std::unique_ptr<llvm::Module>> runtime = loadMapRuntime(host, program);
  if (!runtime)
    return runtime.takeError();
  Expected<Image> image = buildImage(program, options);
  if (image)
    addMapRuntime(host, std::move(*runtime), users);
  return image;
}

Expected<std::string> linkFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs,
                                const DeviceLinkOptions &options) {
  DeviceProgram program;
  for (llvm::MemoryBufferRef input : inputs)
    if (Error error = program.addFile(input))
      return error;

  llvm::LLVMContext context;
  llvm::Module host("registration", context);
  host.setTargetTriple(program.empty() ? llvm::Triple(llvm::sys::getProcessTriple())
                                       : program.hostTriple());
  auto machine = createTargetMachine(host.getTargetTriple(), 0);
  if (!machine)
    return machine.takeError();
  host.setDataLayout((*machine)->createDataLayout());

  if (!program.empty()) {
    Expected<Image> image = completeProgram(host, program, MapRuntimeUsers::Objects, options);
    if (!image)
      return image.takeError();
    // The program's linker gathers the entries of the objects that it takes.
    auto [begin, end] = llvm::offloading::getOffloadEntryArray(host, format::entrySection);
    // The section's empty member gives it bounds if no object has entries; it must be kept.
    llvm::appendToUsed(
        host, llvm::to_vector_of<llvm::GlobalValue *>(globalsIn(host, format::entrySection)));
    registerImage(host, *image, begin, end);
  }
  return emitObject(host, **machine);
}

bool isOpenMPRoutine(const llvm::Function &function) {
  return function.getName().starts_with("__kmpc_") || function.getName().starts_with("omp_");
}

Error linkModule(llvm::Module &host, const DeviceLinkOptions &options) {
  DeviceProgram program;
  if (Error error = addDeviceCode(program, host))
    return error;
  if (program.empty()) {
    if (llvm::any_of(host, isOpenMPRoutine))
      startOffloadRuntime(host);
    return Error::success();
  }
  Expected<Image> image = completeProgram(host, program, MapRuntimeUsers::Module, options);
  if (!image)
    return image.takeError();

  startOffloadRuntime(host);
  eraseDeviceCode(host);
  registerUnloadableImage(host, *image, takeEntries(host));
  return Error::success();
}

Diagnostics toDiagnostics(Error errors) {
  Diagnostics diagnostics;
  llvm::handleAllErrors(
      std::move(errors), [&](const LocatedError &error) { diagnostics.add(error.diagnostic); },
      [&](const llvm::FileError &error) {
        diagnostics.add(
            {Severity::Error, error.getFileName().str(), 0, 0, error.messageWithoutFileInfo()});
      },
      [&](const llvm::ErrorInfoBase &error) { diagnostics.error({}, error.message()); });
  return diagnostics;
}

} // namespace

Diagnostics linkDeviceCode(llvm::ArrayRef<llvm::MemoryBufferRef> inputs, std::string &object,
                           const DeviceLinkOptions &options) {
  return toDiagnostics(linkFiles(inputs, options).moveInto(object));
}

Diagnostics linkDeviceCode(llvm::Module &host, const DeviceLinkOptions &options) {
  return toDiagnostics(linkModule(host, options));
}

} // namespace davit
