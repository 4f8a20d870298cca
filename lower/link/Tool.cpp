#include "lower/link/Tool.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace davit {

using llvm::StringRef;

llvm::Expected<std::string> findTool(StringRef given, llvm::ArrayRef<StringRef> names) {
  for (StringRef name : given.empty() ? names : given)
    if (auto path = llvm::sys::findProgramByName(name); path && llvm::sys::fs::can_execute(*path))
      return *path;
  if (!given.empty())
    return llvm::createStringError("cannot run '" + given + "'");
  return llvm::createStringError("cannot find '" + names.back() +
                                 "', which links the device code; put it on PATH or give its path");
}

llvm::Expected<std::string> runTool(StringRef program, llvm::ArrayRef<StringRef> arguments,
                                    llvm::ArrayRef<ToolInput> inputs, StringRef temporaryFolder) {
  llvm::SmallString<128> prefix(temporaryFolder), folder;
  llvm::sys::path::append(prefix, "davit-link");
  if (!temporaryFolder.empty())
    (void)llvm::sys::fs::make_absolute(prefix);
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory(prefix, folder))
    return llvm::createStringError("cannot create a temporary folder: " + error.message());
  llvm::scope_exit removeFolder([&] { (void)llvm::sys::fs::remove_directories(folder); });

  std::vector<std::string> words(arguments.begin(), arguments.end());
  for (const ToolInput &input : inputs) {
    words.push_back((folder + "/" + input.name).str());
    if (std::error_code error = llvm::sys::writeFileWithEncoding(words.back(), input.bytes))
      return llvm::createFileError(words.back(), error);
  }
  std::string output = (folder + "/image").str(), log = (folder + "/log").str(), failure;
  words.insert(words.end(), {"-o", output});

  int status = llvm::sys::ExecuteAndWait(program, llvm::to_vector_of<StringRef>(words), {},
                                         {"", log, log}, 0, 0, &failure);
  if (status != 0) {
    if (auto said = llvm::MemoryBuffer::getFile(log))
      failure += (*said)->getBuffer().rtrim();
    return llvm::createStringError("'" + program + "' failed: " + failure);
  }
  auto bytes = llvm::MemoryBuffer::getFile(output);
  if (!bytes)
    return llvm::createStringError("'" + program + "' wrote no image");
  return (*bytes)->getBuffer().str();
}

} // namespace davit
