#include "lower/cli/Offload.h"

#include "lower/cli/Toolchain.h"
#include "lower/codegen/Codegen.h"
#include "lower/target/DeviceFormat.h"

#include <davit/DeviceLink.h>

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

/// As for the linker, the first folder with the library decides, and a shared one there wins.
void addNamedArchives(Words &paths, const Options &options) {
  for (llvm::StringRef name : options.libraries) {
    const bool isFileName = name.consume_front(":");
    for (const std::string &folder : options.libraryFolders) {
      const std::string stem = folder + "/lib" + name.str();
      const std::string archive = isFileName ? folder + "/" + name.str() : stem + ".a";
      if (!isFileName && llvm::sys::fs::exists(stem + ".so"))
        break;
      if (llvm::sys::fs::exists(archive)) {
        paths.push_back(archive);
        break;
      }
    }
  }
}

/// The device for which the file has code; empty if there is none. The device link reports faults.
std::string deviceOf(llvm::MemoryBufferRef file) {
  llvm::SmallVector<llvm::object::OffloadFile> containers;
  llvm::consumeError(llvm::object::extractOffloadBinaries(file, containers));
  return containers.empty() ? "" : containers[0].getBinary()->getString(format::deviceKey).str();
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
  addNamedArchives(paths, options);
  const bool isAlone = options.command == Command::Link;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::vector<llvm::MemoryBufferRef> inputs;
  std::string device;
  for (const std::string &path : paths) {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer)
      return llvm::createFileError(path, buffer.getError());
    // A shared library has registered its own image. The rest is for the program's linker to judge.
    const llvm::file_magic kind = llvm::identify_magic((*buffer)->getBuffer());
    const std::string own = kind == llvm::file_magic::elf_shared_object ? "" : deviceOf(**buffer);
    if (own.empty() && !isAlone)
      continue;
    device = device.empty() ? own : device;
    inputs.push_back(*buffers.emplace_back(std::move(*buffer)));
  }

  DeviceLink result;
  if (inputs.empty())
    return result;
  auto timer = reporter.measure("link devices");
  llvm::Expected<DeviceLinkOptions> linkOptions = linkOptionsFor(options);
  if (!linkOptions)
    return linkOptions.takeError();
  if (llvm::Error error = reporter.show(linkDeviceCode(inputs, result.object, *linkOptions)))
    return error;
  if (isAlone)
    return result;
  if (llvm::Error error = runtimeFor(device).moveInto(result.runtime))
    return error;
  return result;
}

llvm::Expected<std::unique_ptr<llvm::Module>> extractDeviceModule(const Options &options,
                                                                  llvm::Module &host) {
  const auto container = llvm::find_if(host.globals(), [](const llvm::GlobalVariable &global) {
    return global.getSection() == format::codeSection;
  });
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

} // namespace davit::cli
