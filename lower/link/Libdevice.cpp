// Finds libdevice, CUDA's math library.

#include "lower/link/GpuRuntime.h"
#include "lower/link/Tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace davit::gpu {
namespace {

using llvm::StringRef;

/// The folders where CUDA may be installed. The path of `ptxas` is not enough: it can be a script
/// that calls the real one, and Debian puts it in `/usr/bin`.
std::vector<std::string> cudaFolders(StringRef assembler) {
  std::string own = llvm::sys::path::parent_path(llvm::sys::path::parent_path(assembler)).str();
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH"})
    if (std::string named = llvm::sys::Process::GetEnv(variable).value_or(""); !named.empty())
      return {own, named};
  return {own, "/usr/local/cuda", "/usr/lib/cuda"};
}

} // namespace

llvm::Expected<std::string> findLibdevice(const DeviceLinkOptions &options) {
  if (!options.libdevice.empty())
    return options.libdevice;
  llvm::Expected<std::string> found = findTool(options.ptxas, {"ptxas"});
  if (!found)
    return found.takeError();
  llvm::SmallString<128> assembler;
  if (std::error_code error = llvm::sys::fs::real_path(*found, assembler))
    return llvm::createFileError(*found, error);

  constexpr llvm::StringLiteral file = "nvvm/libdevice/libdevice.10.bc";
  const std::vector<std::string> folders = cudaFolders(assembler);
  for (const std::string &folder : folders)
    if (std::string path = (folder + "/" + file).str(); llvm::sys::fs::exists(path))
      return path;
  return llvm::createStringError("the kernels' math needs CUDA's libdevice, but there is no '" +
                                 file + "' under '" + llvm::join(folders, "' or '") +
                                 "'; set CUDA_HOME or give its path");
}

} // namespace davit::gpu
