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
