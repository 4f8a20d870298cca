#include "lower/cli/Offload.h"

#include "lower/cli/Toolchain.h"
#include "lower/codegen/Codegen.h"
#include "lower/device/Device.h"
#include "lower/device/DeviceFormat.h"
#include "lower/link/LinkFiles.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Target/TargetMachine.h>

namespace davit::cli {
namespace {

using Words = std::vector<std::string>;

/// Searches as a linker does: the first folder that has the library wins, and `.so` beats `.a`.
std::optional<std::string> findLibrary(llvm::StringRef name, const Options &options) {
  const Words fileNames = name.starts_with(":")
                              ? Words{name.drop_front().str()}
                              : Words{"lib" + name.str() + ".so", "lib" + name.str() + ".a"};
  for (const std::string &folder : options.libraryFolders)
    for (const std::string &fileName : fileNames)
      if (std::string path = folder + "/" + fileName; llvm::sys::fs::exists(path))
        return path;
  return std::nullopt;
}

/// Whether the device link can read the file. It skips others, such as linker scripts.
bool isBinary(llvm::MemoryBufferRef file) {
  using llvm::file_magic;
  return llvm::is_contained({file_magic::elf_relocatable, file_magic::bitcode, file_magic::archive,
                             file_magic::elf_shared_object},
                            llvm::identify_magic(file.getBuffer()));
}

/// A quick test that lets most programs skip the device link. Errors are left for that to report.
bool isForADevice(llvm::MemoryBufferRef file) {
  if (file.getBuffer().contains(format::deviceMarkerPrefix))
    return true;
  llvm::SmallVector<llvm::object::OffloadFile> containers;
  llvm::consumeError(llvm::object::extractOffloadBinaries(file, containers));
  return llvm::any_of(containers, [](const llvm::object::OffloadFile &container) {
    return !container.getBinary()->getString(format::deviceKey).empty();
  });
}

llvm::Expected<DeviceLinkOptions> linkOptionsFor(const Options &options) {
  DeviceLinkOptions result;
  result.optimization = options.optimizationLevel;
  result.libraries = options.deviceLibraries;
  result.lld = options.lld;
  result.ptxas = options.ptxas;
  result.libdevice = options.libdevice;
  if (result.lld.empty())
    result.lld = llvm::expectedToOptional(findLlvmTool("ld.lld", "lld-22")).value_or("");
  if (llvm::Error error = Supervisor::get().createFolder().moveInto(result.temporaryFolder))
    return error;
  return result;
}

llvm::Expected<Words> runtimeFor(llvm::StringRef device) {
  // libomp looks for libomptarget by name, so it is needed even where no code calls it.
  Words words{"-Wl,--push-state,--no-as-needed", "-lomptarget", "-Wl,--pop-state"};
  if (device != "simt")
    return words;
  llvm::Expected<std::string> emulator = findShim("libDavitSimt.a");
  if (!emulator)
    return emulator.takeError();
  llvm::append_values(words, *emulator, DAVIT_BOOST_CONTEXT, "-lstdc++");
  return words;
}

} // namespace

llvm::Expected<DeviceLink> linkDevices(const Options &options, Reporter &reporter,
                                       llvm::ArrayRef<std::string> files) {
  Words paths(files.begin(), files.end());
  for (const std::string &name : options.libraries)
    if (std::optional<std::string> path = findLibrary(name, options))
      paths.push_back(std::move(*path));
  const bool isAlone = options.command == Command::Link;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::vector<llvm::MemoryBufferRef> inputs;
  for (const auto [index, path] : llvm::enumerate(paths)) {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
      return llvm::createFileError(path, buffer.getError());
    // Name each buffer after its source file, so that messages do not show a temporary object.
    if (isAlone || isBinary(**buffer))
      inputs.emplace_back(buffers.emplace_back(std::move(*buffer))->getBuffer(),
                          index < options.inputs.size() ? options.inputs[index].path : path);
  }

  DeviceLink result;
  if (!isAlone && llvm::none_of(inputs, isForADevice))
    return result;
  auto timer = reporter.measure("link devices");
  llvm::Expected<DeviceLinkOptions> linkOptions = linkOptionsFor(options);
  if (!linkOptions)
    return linkOptions.takeError();
  LinkedFiles linked;
  if (llvm::Error error = reporter.show(linkDeviceFiles(inputs, linked, *linkOptions)))
    return error;
  result.object = std::move(linked.object);
  if (isAlone || linked.device.empty())
    return result;
  if (llvm::Error error = runtimeFor(linked.device).moveInto(result.runtime))
    return error;
  return result;
}

llvm::Expected<std::unique_ptr<llvm::Module>> extractDeviceModule(const Options &options,
                                                                  llvm::Module &host) {
  const auto container = llvm::find_if(host.globals(), [](const llvm::GlobalVariable &global) {
    return global.getSection() == format::codeSection;
  });
  if (container == host.global_end())
    return llvm::createStringError("'" + host.getName() + "' has no code for a device");
  const auto bytes = llvm::MemoryBuffer::getMemBufferCopy(
      llvm::cast<llvm::ConstantDataArray>(container->getInitializer())->getRawDataValues());
  const auto code = llvm::cantFail(llvm::object::OffloadBinary::create(*bytes));
  auto module = llvm::parseBitcodeFile({code->getImage(), host.getName()}, host.getContext());
  if (!module || options.optimizationLevel == 0)
    return module;

  const llvm::Triple &triple = (*module)->getTargetTriple();
  auto machine = createTargetMachine(triple, options.optimizationLevel,
                                     triple.isNVPTX() ? options.offload : "");
  if (!machine)
    return machine.takeError();
  if (llvm::Error error = optimize(**module, **machine))
    return error;
  return module;
}

llvm::Expected<llvm::StringMap<MemoryUse>> findMemoryUse(const Options &options, Compiler &compiler,
                                                         Source &source) {
  if (!isGpu(options.offload))
    return llvm::createStringError("'" + options.offload + "' is no GPU");
  for (const Diagnostic &diagnostic : compiler.lower(0, source))
    if (diagnostic.severity == Severity::Error)
      return llvm::createStringError(diagnostic.str());
  llvm::Expected<DeviceLinkOptions> linkOptions = linkOptionsFor(options);
  if (!linkOptions)
    return linkOptions.takeError();
  return findMemoryUse(*source.host, *linkOptions);
}

} // namespace davit::cli
