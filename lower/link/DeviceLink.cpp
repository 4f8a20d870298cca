// The pipeline of the device link: merge the inputs' bitcode, build the image, and register it.

#include <davit/DeviceLink.h>

#include "lower/codegen/Codegen.h"
#include "lower/device/DeviceFormat.h"
#include "lower/device/LocatedError.h"
#include "lower/link/DeviceProgram.h"
#include "lower/link/FortranProgram.h"
#include "lower/link/Guards.h"
#include "lower/link/HostModule.h"
#include "lower/link/Image.h"
#include "lower/link/LinkFiles.h"
#include "lower/link/MapRuntime.h"
#include "lower/link/gpu/Legalize.h"
#include "lower/link/gpu/Tuning.h"
#include "lower/scalar/HostFunctions.h"

#include <llvm/Frontend/Offloading/Utility.h>
#include <llvm/IR/Constants.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::Error;
using llvm::Expected;

Expected<Image> buildImage(DeviceProgram &program, const DeviceLinkOptions &options,
                           llvm::Module *host = nullptr) {
  Expected<FinishedCode> code = finishDeviceCode(program, options, host);
  if (!code)
    return code.takeError();
  llvm::Module &module = program.module();
  if (program.device() != "cpu" && options.optimization > 0)
    gpu::tune(module);
  if (program.device() == "simt")
    gpu::instrumentForSimt(module);
  Expected<Image> image = module.getTargetTriple().isNVPTX()
                              ? buildCubin(module, *code->machine, options)
                              : buildSharedObject(module, *code->machine, options);
  if (image) {
    image->plans = std::move(code->plans);
    image->fortranTypes = std::move(code->fortranTypes);
  }
  return image;
}

Expected<LinkedFiles> linkFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs,
                                const DeviceLinkOptions &options) {
  Expected<std::vector<InputFile>> files = readInputFiles(inputs);
  if (!files)
    return files.takeError();
  DeviceProgram program;
  if (Error error = program.addFiles(*files))
    return error;

  llvm::LLVMContext context;
  llvm::Module host("registration", context);
  host.setTargetTriple(program.empty() ? llvm::Triple(llvm::sys::getProcessTriple())
                                       : program.hostTriple());
  auto machine = createTargetMachine(host.getTargetTriple(), 0);
  if (!machine)
    return machine.takeError();
  host.setDataLayout((*machine)->createDataLayout());

  LinkedFiles linked;
  if (!program.empty()) {
    linked.device = program.device();
    addGuards(host, program.device(), *files);
    if (Error error = addMapRuntimeToObject(host, program))
      return error;
    Expected<Image> image = buildImage(program, options);
    if (!image)
      return image.takeError();
    // The program's linker concatenates the offload entries of all its objects into this section.
    auto [begin, end] = llvm::offloading::getOffloadEntryArray(host, format::entrySection);
    // Keep LLVM's empty dummy entry: without it the section may not exist, and has no bounds.
    llvm::appendToUsed(
        host, llvm::to_vector_of<llvm::GlobalValue *>(globalsIn(host, format::entrySection)));
    gpu::definePlans(host, image->plans, llvm::GlobalValue::ExternalLinkage);
    defineFortranProgram(host, *image, llvm::GlobalValue::ExternalLinkage);
    registerImage(host, *image, begin, end, *files);
  }
  if (Error error = emitObject(host, **machine).moveInto(linked.object))
    return error;
  return linked;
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
  if (host.getNamedValue(format::noDeviceMarker) &&
      host.getNamedValue(format::markerOf(program.device())))
    return llvm::createFileError(
        host.getName(), llvm::createStringError("some of its target constructs were lowered for '" +
                                                program.device() + "', and some for no device"));
  Expected<std::unique_ptr<llvm::Module>> runtime = loadMapRuntime(host, program);
  if (!runtime)
    return runtime.takeError();
  Expected<Image> image = buildImage(program, options, &host);
  if (!image)
    return image.takeError();

  linkMapRuntime(host, std::move(*runtime));
  gpu::definePlans(host, image->plans, llvm::GlobalValue::InternalLinkage);
  defineFortranProgram(host, *image, llvm::GlobalValue::InternalLinkage);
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

Diagnostics linkDeviceFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs, LinkedFiles &linked,
                            const DeviceLinkOptions &options) {
  return toDiagnostics(linkFiles(inputs, options).moveInto(linked));
}

Diagnostics linkDeviceCode(llvm::ArrayRef<llvm::MemoryBufferRef> inputs, std::string &object,
                           const DeviceLinkOptions &options) {
  LinkedFiles linked;
  Diagnostics diagnostics = linkDeviceFiles(inputs, linked, options);
  if (!diagnostics.failed())
    object = std::move(linked.object);
  return diagnostics;
}

Diagnostics linkDeviceCode(llvm::Module &host, const DeviceLinkOptions &options) {
  const bool hasFragments = awaitsProtection(host);
  Diagnostics diagnostics = toDiagnostics(linkModule(host, options));
  if (hasFragments && !diagnostics.failed())
    protectAllFunctions(host);
  return diagnostics;
}

} // namespace davit
