// The files of a program as its linker will see them: which are used, and for which device each was
// built. All files with target constructs must agree on the device, or a target region in one would
// not see the data that another has mapped.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

namespace davit {

struct InputFile {
  enum Kind : uint8_t { Object, Member, SharedLibrary };

  Kind kind;
  /// The buffer's identifier is the file's name in messages.
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  /// The global symbols that the file defines, and its undefined symbols that are not weak.
  std::vector<std::string> defined{}, needed{};
  /// The `--offload` that the file was built with; empty if it fits any device.
  std::string device{};
  /// Always true for an object. An archive member or a shared library is used only if referred to.
  bool isUsed = false;

  llvm::StringRef name() const { return bytes->getBufferIdentifier(); }
};

/// Reads object files, archives and shared libraries, in the order of the linker's command line.
llvm::Expected<std::vector<InputFile>> readInputFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs);

/// The first used file that is tied to one `--offload` value, which may be "none"; null if there is
/// no such file. It is an error if another used file is tied to a different value.
llvm::Expected<const InputFile *> findDecidingFile(llvm::ArrayRef<InputFile> files);

/// The objects in an archive, copied so that they are aligned and named `archive(member)`.
llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>
membersOf(llvm::MemoryBufferRef archive);

} // namespace davit
