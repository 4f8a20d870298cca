// Every member of an archive is merged, needed or not: the program's linker decides later which
// members it takes, and only those bring entries, so the image must hold at least their kernels.

#include "lower/link/DeviceProgram.h"

#include "lower/link/LocatedError.h"
#include "lower/target/DeviceFormat.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Object/OffloadBinary.h>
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

void keepError(const llvm::DiagnosticInfo *info, void *message) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream stream(*static_cast<std::string *>(message));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
}

bool isCode(MemoryBufferRef file) {
  file_magic kind = llvm::identify_magic(file.getBuffer());
  return kind == file_magic::elf_relocatable || kind == file_magic::bitcode;
}

/// The members of an archive, copied so that they are aligned and named `archive(member)`.
llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>> membersOf(MemoryBufferRef file) {
  StringRef name = file.getBufferIdentifier();
  auto archive = llvm::object::Archive::create(file);
  if (!archive)
    return createFileError(name, archive.takeError());
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> members;
  Error error = Error::success();
  for (const llvm::object::Archive::Child &child : (*archive)->children(error)) {
    llvm::Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return createFileError(name, llvm::joinErrors(std::move(error), member.takeError()));
    if (isCode(*member))
      members.push_back(llvm::MemoryBuffer::getMemBufferCopy(
          member->getBuffer(), name + "(" + member->getBufferIdentifier() + ")"));
  }
  if (error)
    return createFileError(name, std::move(error));
  return members;
}

void weakenDefinitions(llvm::Module &module) {
  for (llvm::GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.hasExternalLinkage())
      value.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
}

bool isLookedUp(const llvm::GlobalValue &value) { return value.hasProtectedVisibility(); }

} // namespace

DeviceProgram::DeviceProgram() { context.setDiagnosticHandlerCallBack(keepError, &linkerMessage); }

Error DeviceProgram::addFile(MemoryBufferRef file) {
  StringRef name = file.getBufferIdentifier();
  if (isCode(file))
    return addObject(file, name, Origin::Object);
  if (llvm::identify_magic(file.getBuffer()) != file_magic::archive)
    return createFileError(name, createStringError("not an object file or an archive"));
  auto members = membersOf(file);
  if (!members)
    return members.takeError();
  for (const auto &member : *members)
    if (Error error = addObject(*member, member->getBufferIdentifier(), Origin::Archive))
      return error;
  return Error::success();
}

Error DeviceProgram::addContainer(MemoryBufferRef container) {
  auto aligned = llvm::MemoryBuffer::getMemBufferCopy(container.getBuffer());
  auto code = llvm::object::OffloadBinary::create(*aligned);
  if (!code)
    return code.takeError();
  return addCode(**code, container.getBufferIdentifier(), Origin::Object);
}

Error DeviceProgram::addObject(MemoryBufferRef file, StringRef name, Origin origin) {
  llvm::SmallVector<llvm::object::OffloadFile> containers;
  if (Error error = llvm::object::extractOffloadBinaries(file, containers))
    return createFileError(name, std::move(error));
  for (const llvm::object::OffloadFile &container : containers)
    if (Error error = addCode(*container.getBinary(), name, origin))
      return createFileError(name, std::move(error));
  return containers.empty() ? Error::success() : noteHostSymbols(file, name);
}

Error DeviceProgram::addCode(const llvm::object::OffloadBinary &code, StringRef name,
                             Origin origin) {
  StringRef device = code.getString(format::deviceKey);
  if (device.empty())
    return createStringError("its device code was not made by Davit");
  if (merged && device != deviceName)
    return createStringError("its device code is for '" + device + "', but that of '" + firstInput +
                             "' is for '" + deviceName + "'");
  auto module = llvm::parseBitcodeFile({code.getImage(), name}, context);
  if (!module)
    return module.takeError();
  if (origin == Origin::Archive)
    weakenDefinitions(**module);
  if (merged)
    return link(*merged, std::move(*module), llvm::Linker::None);
  merged = std::move(*module);
  deviceName = device;
  firstInput = name;
  host = llvm::Triple(code.getString(format::hostTripleKey));
  return Error::success();
}

Error DeviceProgram::noteHostSymbols(MemoryBufferRef file, StringRef name) {
  using llvm::object::SymbolRef;
  auto object = llvm::object::SymbolicFile::createSymbolicFile(file, file_magic::unknown, &context);
  if (!object)
    return createFileError(name, object.takeError());
  for (const llvm::object::BasicSymbolRef &symbol : (*object)->symbols()) {
    llvm::Expected<uint32_t> flags = symbol.getFlags();
    if (!flags)
      return createFileError(name, flags.takeError());
    if ((*flags & (SymbolRef::SF_Global | SymbolRef::SF_Undefined)) != SymbolRef::SF_Global)
      continue;
    std::string symbolName;
    llvm::raw_string_ostream stream(symbolName);
    if (Error error = symbol.printName(stream))
      return createFileError(name, std::move(error));
    hostSymbols.try_emplace(symbolName, name);
  }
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
  if (Error error = link(all, std::move(*module), llvm::Linker::None))
    return createFileError(name, std::move(error));
  return Error::success();
}

Error DeviceProgram::addLibrary(std::unique_ptr<llvm::Module> library) {
  library->setTargetTriple(merged->getTargetTriple());
  library->setDataLayout(merged->getDataLayout());
  return link(*merged, std::move(library), llvm::Linker::LinkOnlyNeeded);
}

Error DeviceProgram::link(llvm::Module &into, std::unique_ptr<llvm::Module> from, unsigned flags) {
  if (llvm::Linker::linkModules(into, std::move(from), flags))
    return createStringError(std::exchange(linkerMessage, {}));
  return Error::success();
}

Error DeviceProgram::seal() {
  llvm::internalizeModule(*merged, isLookedUp);
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(*merged, analyses);
  // Files know a variable by its own name, but its entry by one that every assembler takes.
  for (llvm::GlobalVariable &variable : merged->globals())
    if (isLookedUp(variable))
      variable.setName(format::identifierOf(variable.getName()));

  Error errors = Error::success();
  for (const llvm::GlobalObject &object : merged->global_objects()) {
    if (!object.isDeclaration() || object.hasExternalWeakLinkage())
      continue;
    std::string problem;
    if (auto onHost = hostSymbols.find(object.getName()); onHost != hostSymbols.end())
      problem = "'" + onHost->second + "' defines it for the host only; mark it 'declare target'";
    else if (llvm::isa<llvm::GlobalVariable>(object))
      problem = "no input defines it for the device";
    if (!problem.empty())
      errors = llvm::joinErrors(
          std::move(errors),
          errorAtUse(object, "device code uses '" + object.getName() + "', but " + problem));
  }
  return errors;
}

} // namespace davit
