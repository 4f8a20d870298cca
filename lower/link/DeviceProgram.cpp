// Every archive member that was built for the program's device is merged, needed or not. The
// program's linker may be given further objects that pull in more members, and the image must hold
// the kernels of those too.

#include "lower/link/DeviceProgram.h"

#include "lower/device/DeviceFormat.h"
#include "lower/device/LocatedError.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace davit {
namespace {

using llvm::createFileError;
using llvm::createStringError;
using llvm::Error;
using llvm::file_magic;
using llvm::MemoryBufferRef;
using llvm::StringRef;

constexpr StringRef forHostOnly = "defines it for the host only; mark it 'declare target'";

void weakenDefinitions(llvm::Module &module) {
  for (llvm::GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.hasExternalLinkage())
      value.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
}

bool isLookedUp(const llvm::GlobalValue &value) { return value.hasProtectedVisibility(); }

/// Whether a program for `device` can drop `code`, which was built for another device. An image
/// needs every symbol that an offload entry names. Without an image, only a kernel would be missed.
bool isDispensable(const llvm::Module &code, StringRef device) {
  return device == "none" ? llvm::none_of(code.functions(), isLookedUp)
                          : llvm::none_of(code.global_values(), isLookedUp);
}

} // namespace

Error DeviceProgram::addFiles(llvm::ArrayRef<InputFile> files) {
  const InputFile *deciding = nullptr;
  if (Error error = findDecidingFile(files).moveInto(deciding))
    return error;
  if (deciding) {
    deviceName = deciding->device;
    firstInput = deciding->name();
  }
  for (const InputFile &file : files)
    if (file.kind != InputFile::SharedLibrary)
      if (Error error = addObject(file))
        return createFileError(file.name(), std::move(error));
  return Error::success();
}

Error DeviceProgram::addContainer(MemoryBufferRef container) {
  auto aligned = llvm::MemoryBuffer::getMemBufferCopy(container.getBuffer());
  auto code = llvm::object::OffloadBinary::create(*aligned);
  if (!code)
    return code.takeError();
  return addCode(**code, container.getBufferIdentifier(), Origin::Object);
}

Error DeviceProgram::addObject(const InputFile &file) {
  llvm::SmallVector<llvm::object::OffloadFile> containers;
  if (Error error = llvm::object::extractOffloadBinaries(*file.bytes, containers))
    return error;
  for (const llvm::object::OffloadFile &container : containers) {
    const StringRef device = container.getBinary()->getString(format::deviceKey);
    const bool isForOther = device.empty() || (!deviceName.empty() && device != deviceName);
    if (isForOther && !file.isUsed)
      return Error::success();
    if (Error error = addCode(*container.getBinary(), file.name(),
                              file.kind == InputFile::Member ? Origin::Archive : Origin::Object))
      return error;
    // A file has one container for each `lowerInPlace`, but its host symbols are noted only once.
    if (&container == &containers.front())
      noteHostSymbols(file, device);
  }
  return Error::success();
}

void DeviceProgram::noteHostSymbols(const InputFile &file, StringRef device) {
  const std::string problem =
      "'" + file.name().str() + "' " +
      (device == deviceName ? forHostOnly.str()
                            : "has it for another device, '" + device.str() + "'");
  for (const std::string &symbol : file.defined)
    hostSymbols.try_emplace(symbol, problem);
}

void DeviceProgram::noteHostSymbols(const llvm::Module &carrier) {
  for (const llvm::Function &function : *merged)
    if (const llvm::Function *own = carrier.getFunction(function.getName());
        function.isDeclaration() && own && !own->isDeclarationForLinker())
      hostSymbols.try_emplace(function.getName(),
                              ("'" + carrier.getName() + "' " + forHostOnly).str());
}

Error DeviceProgram::addCode(const llvm::object::OffloadBinary &code, StringRef name,
                             Origin origin) {
  StringRef device = code.getString(format::deviceKey);
  if (device.empty())
    return createStringError("its device code was not made by Davit");
  auto module = llvm::parseBitcodeFile({code.getImage(), name}, context);
  if (!module)
    return module.takeError();
  if (!deviceName.empty() && device != deviceName) {
    if (isDispensable(**module, deviceName))
      return Error::success();
    return createStringError("its device code is for '" + device + "', but that of '" + firstInput +
                             "' is for '" + deviceName + "'");
  }
  if (origin == Origin::Archive)
    weakenDefinitions(**module);
  if (merged)
    return link(*merged, std::move(*module));
  merged = std::move(*module);
  deviceName = device;
  firstInput = name;
  host = llvm::Triple(code.getString(format::hostTripleKey));
  return Error::success();
}

Error DeviceProgram::addLibraries(llvm::ArrayRef<std::string> paths) {
  // The libraries are merged with each other first, so that their order does not matter.
  auto all = std::make_unique<llvm::Module>("libraries", context);
  for (const std::string &path : paths) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return createFileError(path, file.getError());
    if (Error error = collectLibrary(**file, *all))
      return error;
  }
  return addLibrary(std::move(all));
}

Error DeviceProgram::collectLibrary(MemoryBufferRef file, llvm::Module &all) {
  StringRef name = file.getBufferIdentifier();
  file_magic kind = llvm::identify_magic(file.getBuffer());
  if (kind == file_magic::archive) {
    auto members = membersOf(file);
    if (!members)
      return members.takeError();
    for (const auto &member : *members)
      if (Error error = collectLibrary(*member, all))
        return error;
    return Error::success();
  }
  if (kind != file_magic::bitcode)
    return createFileError(name, createStringError("a device library must be LLVM bitcode"));
  auto module = llvm::parseBitcodeFile(file, context);
  if (!module)
    return createFileError(name, module.takeError());
  const llvm::Triple &triple = (*module)->getTargetTriple();
  if (!triple.empty() && triple.getArch() != merged->getTargetTriple().getArch())
    return createFileError(name, createStringError("the library is for " + triple.str() + ", not " +
                                                   merged->getTargetTriple().str()));
  weakenDefinitions(**module);
  if (Error error = link(all, std::move(*module)))
    return createFileError(name, std::move(error));
  return Error::success();
}

Error DeviceProgram::addLibrary(std::unique_ptr<llvm::Module> library) {
  assert(merged && &library->getContext() == &context &&
         "a library joins a program in its context");
  library->setTargetTriple(merged->getTargetTriple());
  library->setDataLayout(merged->getDataLayout());
  return link(*merged, std::move(library), llvm::Linker::LinkOnlyNeeded);
}

Error DeviceProgram::link(llvm::Module &into, std::unique_ptr<llvm::Module> from, unsigned flags) {
  return llvm::Linker::linkModules(into, std::move(from), flags) ? linkerErrors.takeError()
                                                                 : Error::success();
}

Error DeviceProgram::seal() {
  assert(merged && "only a program with device code is sealed");
  llvm::internalizeModule(*merged, isLookedUp);
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(*merged, analyses);
  // Inputs link by a variable's own name, but its offload entry uses the assembler-safe name.
  for (llvm::GlobalVariable &variable : merged->globals())
    if (isLookedUp(variable))
      variable.setName(format::identifierOf(variable.getName()));
  return errorsAtUses(*merged, std::bind_front(&DeviceProgram::problemWith, this));
}

std::string DeviceProgram::problemWith(const llvm::GlobalObject &object) const {
  if (!object.isDeclaration() || object.hasExternalWeakLinkage())
    return "";
  std::string problem = hostSymbols.lookup(object.getName());
  if (problem.empty() && llvm::isa<llvm::GlobalVariable>(object))
    problem = "no input defines it for the device";
  return problem.empty() ? ""
                         : ("device code uses '" + object.getName() + "', but " + problem).str();
}

} // namespace davit
