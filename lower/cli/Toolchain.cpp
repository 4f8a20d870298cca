// Finds and runs tools. What they print comes through pipes, which neither a full disk nor a limit
// on file sizes cuts short.

#include "lower/cli/Toolchain.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <fcntl.h>
#include <thread>
#include <unistd.h>

namespace davit::cli {
namespace {

/// A pipe that a thread of its own reads, so that the writer never waits for us.
class Capture {
public:
  Capture() {
    if (pipe2(ends, O_CLOEXEC) == 0)
      reader = std::thread(
          [this] { llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(ends[0], text)); });
  }
  ~Capture() { finish(); }

  /// Negative if there is no pipe.
  int descriptor() const { return ends[1]; }

  /// All that was written, once the other writers have closed the pipe.
  llvm::StringRef finish() {
    if (reader.joinable()) {
      close(ends[1]);
      reader.join();
      close(ends[0]);
    }
    return text;
  }

private:
  int ends[2] = {-1, -1};
  llvm::SmallString<0> text;
  std::thread reader;
};

/// LLVM's tools report a failed write without naming the file, so this names their `-o` argument.
llvm::Error checkWrites(const Launch &launch, llvm::StringRef messages) {
  const llvm::StringRef reason = messages.split("IO failure on output stream: ").second;
  const auto option = llvm::find(launch.words, "-o");
  if (reason.empty() || option == launch.words.end())
    return llvm::Error::success();
  return llvm::createStringError("cannot write '" + option[1] + "' or a file beside it for " +
                                 llvm::sys::path::filename(launch.words[0]) + ": " +
                                 reason.split('\n').first);
}

} // namespace

llvm::Expected<std::string> findLlvmTool(llvm::StringRef name, llvm::StringRef package) {
  if (auto path = llvm::sys::findProgramByName(name, {DAVIT_LLVM_PREFIX "/bin"}))
    return *path;
  std::string versioned = (name + "-" + llvm::Twine(LLVM_VERSION_MAJOR)).str();
  if (auto path = llvm::sys::findProgramByName(versioned))
    return absolutePath(*path);
  return llvm::createStringError("cannot find '" + versioned + "'; on Debian, install " + package);
}

std::string llvmLibraryFolder() { return DAVIT_LLVM_PREFIX "/lib"; }

llvm::Expected<std::string> findShim(llvm::StringRef fileName) {
  llvm::SmallString<128> path(llvm::sys::fs::getMainExecutable(nullptr, nullptr));
  llvm::sys::path::append(path, "..", DAVIT_BIN_TO_LIB, fileName);
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  if (!llvm::sys::fs::exists(path))
    return llvm::createStringError("cannot find '" + path + "', which is installed with Davit");
  return std::string(path);
}

llvm::Expected<ToolResult> runTool(Launch launch, llvm::function_ref<void(pid_t)> meanwhile) {
  Capture output, messages;
  launch.output = output.descriptor();
  launch.messages = messages.descriptor();
  if (launch.output < 0 || launch.messages < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());

  llvm::Expected<pid_t> tool = Supervisor::get().start(launch);
  if (!tool)
    return tool.takeError();
  if (meanwhile)
    meanwhile(*tool);
  int status = Supervisor::get().wait(*tool);
  if (llvm::Error error = checkWrites(launch, messages.finish()))
    return error;
  return ToolResult{status == 0, messages.finish().str(), output.finish().str()};
}

std::string absolutePath(llvm::StringRef path) {
  llvm::SmallString<128> result = path;
  (void)llvm::sys::fs::make_absolute(result);
  llvm::sys::path::remove_dots(result);
  return std::string(result);
}

} // namespace davit::cli
