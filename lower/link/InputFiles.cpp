#include "lower/link/InputFiles.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>

namespace davit {
namespace {

using llvm::createFileError;
using llvm::createStringError;
using llvm::Error;
using llvm::file_magic;
using llvm::MemoryBufferRef;
using llvm::StringRef;
using llvm::object::SymbolRef;

bool isCode(MemoryBufferRef file) {
  file_magic kind = llvm::identify_magic(file.getBuffer());
  return kind == file_magic::elf_relocatable || kind == file_magic::bitcode;
}

Error noteSymbol(InputFile &file, const llvm::object::BasicSymbolRef &symbol) {
  uint32_t flags = 0;
  if (Error error = symbol.getFlags().moveInto(flags))
    return error;
  if (!(flags & SymbolRef::SF_Global))
    return Error::success();
  std::string name;
  llvm::raw_string_ostream stream(name);
  if (Error error = symbol.printName(stream))
    return error;
  // A device marker is weak. A strong symbol of that name is a guard (see Guards.h).
  if (const StringRef device = format::deviceOfMarker(name);
      !device.empty() && (flags & SymbolRef::SF_Weak))
    file.device = device;
  else if (!(flags & SymbolRef::SF_Undefined))
    file.defined.push_back(std::move(name));
  else if (!(flags & SymbolRef::SF_Weak))
    file.needed.push_back(std::move(name));
  return Error::success();
}

Error readSymbols(InputFile &file, llvm::LLVMContext &context) {
  auto object =
      llvm::object::SymbolicFile::createSymbolicFile(*file.bytes, file_magic::unknown, &context);
  if (!object)
    return object.takeError();
  llvm::object::SymbolicFile::basic_symbol_iterator_range symbols = (*object)->symbols();
  if (file.kind == InputFile::SharedLibrary) {
    const auto exported =
        llvm::cast<llvm::object::ELFObjectFileBase>(**object).getDynamicSymbolIterators();
    symbols = {exported.begin(), exported.end()};
  }
  for (const llvm::object::BasicSymbolRef &symbol : symbols)
    if (Error error = noteSymbol(file, symbol))
      return error;
  return Error::success();
}

Error addFile(std::vector<InputFile> &files, MemoryBufferRef input) {
  const file_magic magic = llvm::identify_magic(input.getBuffer());
  if (isCode(input) || magic == file_magic::elf_shared_object) {
    files.push_back({isCode(input) ? InputFile::Object : InputFile::SharedLibrary,
                     llvm::MemoryBuffer::getMemBuffer(input, /*RequiresNullTerminator=*/false)});
    return Error::success();
  }
  if (magic != file_magic::archive)
    return createFileError(input.getBufferIdentifier(),
                           createStringError("not an object file or an archive"));
  auto members = membersOf(input);
  if (!members)
    return members.takeError();
  for (std::unique_ptr<llvm::MemoryBuffer> &member : *members)
    files.push_back({InputFile::Member, std::move(member)});
  return Error::success();
}

/// Sets `isUsed` as a linker would: a symbol comes from an object, else the first library with it.
void markUsed(llvm::MutableArrayRef<InputFile> files) {
  const auto isObject = [](const InputFile &file) { return file.kind == InputFile::Object; };
  // With no object to start from, every library counts as used.
  const bool hasObjects = llvm::any_of(files, isObject);
  llvm::StringMap<InputFile *> providers;
  llvm::SmallVector<InputFile *> pending;
  for (InputFile &file : files) {
    for (const std::string &symbol : file.defined)
      if (InputFile *&provider = providers[symbol]; !provider || isObject(file))
        provider = &file;
    if (isObject(file) || !hasObjects)
      pending.push_back(&file);
  }
  pending.push_back(providers.lookup("main"));
  while (!pending.empty()) {
    InputFile *file = pending.pop_back_val();
    if (!file || std::exchange(file->isUsed, true))
      continue;
    for (const std::string &symbol : file->needed)
      pending.push_back(providers.lookup(symbol));
  }
}

} // namespace

llvm::Expected<std::vector<InputFile>> readInputFiles(llvm::ArrayRef<MemoryBufferRef> inputs) {
  std::vector<InputFile> files;
  for (const MemoryBufferRef input : inputs)
    if (Error error = addFile(files, input))
      return error;
  llvm::LLVMContext context;
  for (InputFile &file : files)
    if (Error error = readSymbols(file, context))
      return createFileError(file.name(), std::move(error));
  markUsed(files);
  return files;
}

llvm::Expected<const InputFile *> findDecidingFile(llvm::ArrayRef<InputFile> files) {
  const InputFile *first = nullptr;
  for (const InputFile &file : files) {
    if (!file.isUsed || file.device.empty())
      continue;
    if (!first)
      first = &file;
    else if (file.device != first->device)
      return createFileError(
          file.name(),
          createStringError("it was built with '--offload=" + file.device + "', but '" +
                            first->name() + "' with '--offload=" + first->device +
                            "'; all files with target constructs must be built for one device"));
  }
  return first;
}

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

} // namespace davit
