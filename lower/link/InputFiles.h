// The files of a program as its linker will see them: which are used, and for which device they
// were built. Files with target constructs must agree on that, or a region of one would work on
// other memory than the maps of another fill.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <vector>

namespace davit {

struct InputFile {
  enum Kind : uint8_t { Object, Member, SharedLibrary };

  Kind kind;
  /// Its identifier is the name to use in messages.
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  /// The global symbols that it defines, and those that it cannot do without.
  std::vector<std::string> defined{}, needed{};
  /// What `--offload` said; empty if the file would fit any device.
  std::string device{};
  /// An object always is; a member of an archive or a shared library only if it is referred to.
  bool isUsed = false;

  llvm::StringRef name() const { return bytes->getBufferIdentifier(); }
};

/// Reads object files, archives and shared libraries, in the order of the linker's command line.
llvm::Expected<std::vector<InputFile>> readInputFiles(llvm::ArrayRef<llvm::MemoryBufferRef> inputs);

/// The first of the used files that was built for a particular device, or for none; null if there
/// is no such file. It is an error if another disagrees with it.
llvm::Expected<const InputFile *> findDecidingFile(llvm::ArrayRef<InputFile> files);

/// The objects in an archive, copied so that they are aligned and named `archive(member)`.
llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>
membersOf(llvm::MemoryBufferRef archive);

} // namespace davit
