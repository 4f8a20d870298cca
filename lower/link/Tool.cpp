#include "lower/link/Tool.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace davit {

using llvm::StringRef;

namespace {

/// Not LLVM's createUniqueDirectory, which would also replace each '%' in the name of `parent`.
llvm::Expected<std::string> createFolder(StringRef parent) {
  llvm::SmallString<128> place(parent);
  if (place.empty())
    llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, place);
  (void)llvm::sys::fs::make_absolute(place);
  std::string folder = (place + "/davit-link-XXXXXX").str();
  if (mkdtemp(folder.data()))
    return folder;
  return llvm::createStringError("cannot create a temporary folder in '" + place +
                                 "': " + llvm::errnoAsErrorCode().message());
}

llvm::Error writeFile(StringRef path, StringRef bytes) {
  std::error_code code;
  llvm::raw_fd_ostream stream(path, code);
  if (!code) {
    stream << bytes;
    stream.close();
    code = stream.error();
    // A stream that is destroyed with an error ends the process.
    stream.clear_error();
  }
  if (!code)
    return llvm::Error::success();
  return llvm::createStringError("cannot write '" + path + "': " + code.message());
}

/// A path through which a child process can open one of our descriptors, until it calls exec.
std::string pathOf(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

/// Runs a program to its end, and for `ToolOutput::Stream` returns its standard output. What it
/// prints stays in memory: lld ignores a failed write, and a message may be about a full disk.
llvm::Expected<std::string> execute(StringRef program, llvm::ArrayRef<StringRef> words,
                                    ToolOutput output) {
  const int messages = memfd_create("messages", MFD_CLOEXEC);
  int pipe[2] = {-1, -1};
  llvm::scope_exit closeAll([&] {
    close(messages);
    close(pipe[0]);
  });
  if (messages < 0 || pipe2(pipe, O_CLOEXEC) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());

  const std::string log = pathOf(messages);
  const std::string product = output == ToolOutput::Stream ? pathOf(pipe[1]) : log;
  std::string failure;
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(program, words, {}, {"", product, log}, 0, &failure);
  close(pipe[1]);
  llvm::SmallString<0> printed;
  failure += llvm::toString(llvm::sys::fs::readNativeFileToEOF(pipe[0], printed));
  if (child.Pid && llvm::sys::Wait(child, std::nullopt, &failure).ReturnCode == 0 &&
      failure.empty())
    return std::string(printed);
  if (auto said = llvm::MemoryBuffer::getFile(log))
    failure += (*said)->getBuffer().rtrim();
  return llvm::createStringError("'" + program + "' failed: " + failure);
}

} // namespace

llvm::Expected<std::string> findTool(StringRef given, llvm::ArrayRef<StringRef> names) {
  assert(!names.empty() && "the error message needs a name");
  for (StringRef name : given.empty() ? names : given)
    if (auto path = llvm::sys::findProgramByName(name); path && llvm::sys::fs::can_execute(*path))
      return *path;
  if (!given.empty())
    return llvm::createStringError("cannot run '" + given + "'");
  return llvm::createStringError("cannot find '" + names.back() +
                                 "', which links the device code; put it on PATH or give its path");
}

llvm::Expected<std::string> runTool(StringRef program, llvm::ArrayRef<StringRef> arguments,
                                    llvm::ArrayRef<ToolInput> inputs, ToolOutput output,
                                    StringRef temporaryFolder) {
  assert(!arguments.empty() && "the first argument is the program's name");
  std::string folder;
  if (llvm::Error error = createFolder(temporaryFolder).moveInto(folder))
    return error;
  llvm::scope_exit removeFolder([&] { (void)llvm::sys::fs::remove_directories(folder); });

  std::vector<std::string> words(arguments.begin(), arguments.end());
  for (const ToolInput &input : inputs) {
    words.push_back(folder + "/" + input.name.str());
    if (llvm::Error error = writeFile(words.back(), input.bytes))
      return error;
  }
  const std::string image = folder + "/image";
  words.insert(words.end(), {"-o", output == ToolOutput::File ? image : "-"});

  llvm::Expected<std::string> printed =
      execute(program, llvm::to_vector_of<StringRef>(words), output);
  if (!printed)
    return printed.takeError();
  if (output == ToolOutput::Stream && !printed->empty())
    return printed;
  auto bytes = llvm::MemoryBuffer::getFile(image);
  if (!bytes)
    return llvm::createStringError("'" + program + "' wrote no image");
  return (*bytes)->getBuffer().str();
}

} // namespace davit
