// The link runs lld through clang, which knows the system's start files and libraries. Each folder
// that holds a shared library goes into the executable's rpath, so that it runs with no set-up.

#include "lower/cli/Executable.h"

#include "lower/cli/Assurances.h"
#include "lower/cli/Report.h"
#include "lower/cli/Toolchain.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

#include <cstring>
#include <sys/wait.h>

namespace davit::cli {
namespace {

using Words = std::vector<std::string>;

/// -Xlinker, unlike -Wl, leaves a comma in the path alone.
void addLibraryFolder(Words &words, llvm::StringRef folder) {
  std::string path = absolutePath(folder);
  llvm::append_values(words, "-L" + path, "-Xlinker", "-rpath=" + path);
}

void addUserLibraries(Words &words, const Options &options) {
  for (const std::string &folder : options.libraryFolders)
    addLibraryFolder(words, folder);
  for (const Input &input : options.inputs)
    if (input.kind == InputKind::Linkable && llvm::StringRef(input.path).contains(".so"))
      addLibraryFolder(words, llvm::sys::path::parent_path(absolutePath(input.path)));
  for (const std::string &library : options.libraries)
    words.push_back("-l" + library);
}

/// Any object may have come from Fortran, so flang's runtime is linked whenever it is installed.
llvm::Error addFortranRuntime(Words &words, const Options &options) {
  std::string path =
      llvm::formatv("{0}/clang/{1}/lib/{2}/libflang_rt.runtime.a", llvmLibraryFolder(),
                    LLVM_VERSION_MAJOR, llvm::sys::getProcessTriple());
  if (llvm::sys::fs::exists(path))
    words.push_back(path);
  else if (options.hasInput(InputKind::Fortran))
    return llvm::createStringError("cannot find '" + path +
                                   "'; on Debian, install libflang-22-dev");
  return llvm::Error::success();
}

void addOpenMPRuntime(Words &words) {
  addLibraryFolder(words, llvmLibraryFolder());
  llvm::append_values(words, "-lomp", "-latomic", "-lm");
  // libomptarget defines routines such as omp_target_alloc, which work without a device too.
  if (llvm::sys::fs::exists(llvmLibraryFolder() + "/libomptarget.so"))
    words.push_back("-lomptarget");
}

void addMpiLibrary(Words &words, const MpiInstallation &mpi) {
  if (mpi.abi)
    words.push_back(mpi.library);
  if (!mpi.prefix.empty())
    llvm::append_values(words, "-Xlinker",
                        "-rpath=" + llvm::sys::path::parent_path(mpi.library).str());
}

} // namespace

llvm::Expected<std::string> linkExecutable(const Options &options, Words files,
                                           llvm::ArrayRef<std::string> deviceRuntime,
                                           const MpiInstallation &mpi) {
  llvm::Expected<std::string> clang = findLlvmTool("clang", "clang-22");
  if (!clang)
    return clang.takeError();
  llvm::Expected<std::string> lld = findLlvmTool("ld.lld", "lld-22");
  if (!lld)
    return lld.takeError();

  // We write the file ourselves: lld cannot write below a folder with a '%' in its name, and does
  // not say which file it was when the disk is full.
  Words words = {*clang, "--ld-path=" + *lld, "-Wl,--gc-sections", "-o", "-"};
  for (const std::string &file : files)
    words.push_back(absolutePath(file));
  llvm::append_range(words, findAssurances(options, files));
  addUserLibraries(words, options);
  words.push_back("-Wl,--as-needed");
  if (llvm::Error error = addFortranRuntime(words, options))
    return error;
  // These inputs may have come from C++.
  if (options.hasInput(InputKind::Llvm) || options.hasInput(InputKind::Linkable))
    words.push_back("-lstdc++");
  llvm::append_range(words, deviceRuntime);
  addOpenMPRuntime(words);
  addMpiLibrary(words, mpi);

  llvm::Expected<ToolResult> result = runTool({words});
  // A Fortran internal procedure that is passed as an argument runs a trampoline on the stack. GNU
  // ld makes the stack executable for such an object by itself, but lld needs an option.
  if (result && llvm::StringRef(result->messages).contains("requires an executable stack")) {
    words.push_back("-Wl,-z,execstack");
    result = runTool({words});
  }
  // Before gcc 13, libgcc lacks the conversions to `bf16`, whose names all end like this.
  if (result && !result->succeeded && llvm::StringRef(result->messages).contains("fbf2")) {
    llvm::append_values(words, "--rtlib=compiler-rt", "--unwindlib=libgcc");
    result = runTool({words});
  }
  if (!result)
    return result.takeError();
  // Drop clang's closing line, which suggests an option that `davit` does not have.
  llvm::errs() << llvm::StringRef(result->messages).split("clang: error: linker command").first;
  if (!result->succeeded)
    return llvm::createStringError("linking failed");
  return std::move(result->output);
}

llvm::Expected<int> runExecutable(const Options &options, const std::string &executable,
                                  const MpiInstallation &mpi) {
  Launch launch;
  if (llvm::Error error = launcherWords(options, mpi).moveInto(launch.words))
    return error;
  launch.words.push_back(executable);
  llvm::append_range(launch.words, options.programArguments);

  llvm::Expected<pid_t> program = Supervisor::get().start(launch);
  if (!program)
    return program.takeError();
  int status = Supervisor::get().wait(*program);
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  if (WTERMSIG(status) != SIGPIPE)
    llvm::errs() << "davit: the program was ended by a signal: " << strsignal(WTERMSIG(status))
                 << '\n';
  return 128 + WTERMSIG(status);
}

} // namespace davit::cli
