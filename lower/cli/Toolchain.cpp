// Finds and runs tools. Their messages go through a file, so that a tool never waits for us to
// read.

#include "lower/cli/Toolchain.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <sys/mman.h>
#include <unistd.h>

namespace davit::cli {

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
  launch.messages = memfd_create("messages", MFD_CLOEXEC);
  if (launch.messages < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  llvm::scope_exit closeMessages([&] { close(launch.messages); });

  llvm::Expected<pid_t> tool = Supervisor::get().start(launch);
  if (!tool)
    return tool.takeError();
  if (meanwhile)
    meanwhile(*tool);
  int status = Supervisor::get().wait(*tool);

  llvm::SmallString<0> messages;
  lseek(launch.messages, 0, SEEK_SET);
  if (llvm::Error error = llvm::sys::fs::readNativeFileToEOF(launch.messages, messages))
    return error;
  return ToolResult{status == 0, std::string(messages)};
}

std::string absolutePath(llvm::StringRef path) {
  llvm::SmallString<128> result = path;
  (void)llvm::sys::fs::make_absolute(result);
  llvm::sys::path::remove_dots(result);
  return std::string(result);
}

} // namespace davit::cli
