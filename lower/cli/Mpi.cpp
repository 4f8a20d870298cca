// Debian installs MPICH and Open MPI side by side, and its plain `libmpi.so` and `mpiexec` may be
// either. So each is found by names that only it has.

#include "lower/cli/Mpi.h"

#include "lower/cli/Toolchain.h"
#include "lower/mpi/Abi.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace davit::cli {
namespace {

using llvm::createStringError;
using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// An implementation as Debian packages it.
struct Packaged {
  llvm::StringLiteral key, library, libraryPackage, launcher, launcherPackage;
};

constexpr Packaged packages[] = {
    {"mpich", "libmpich.so", "libmpich-dev", "mpiexec.mpich", "mpich"},
    {"openmpi", "openmpi/lib/libmpi.so", "libopenmpi-dev", "mpiexec.openmpi", "openmpi-bin"}};

const Packaged *packageOf(const mpi::Abi &abi) {
  const auto *found =
      llvm::find_if(packages, [&](const Packaged &package) { return package.key == abi.key; });
  return found == std::end(packages) ? nullptr : found;
}

std::string multiarchFolder() {
  return "lib/" + llvm::Triple(llvm::sys::getProcessTriple()).getArchName().str() + "-linux-gnu";
}

/// Finds the ABI by searching the files for its marker, a symbol of every object that uses MPI.
llvm::Expected<const mpi::Abi *> chooseAbi(const Options &options,
                                           llvm::ArrayRef<std::string> files) {
  const mpi::Abi *chosen = mpi::findAbi(options.mpi);
  std::string reason = "'--mpi' asks";
  for (const std::string &file : files) {
    auto bytes = llvm::MemoryBuffer::getFile(file, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
    if (!bytes)
      return llvm::createFileError(file, bytes.getError());
    for (const mpi::Abi &abi : mpi::allAbis()) {
      if (&abi == chosen || !(*bytes)->getBuffer().contains(abi.marker()))
        continue;
      const std::string name = "'" + path::filename(file).str() + "'";
      if (chosen)
        return createStringError(name + " was lowered for " + abi.title + ", but " + reason +
                                 " for " + chosen->title);
      chosen = &abi;
      reason = name;
    }
  }
  return chosen || (options.ranks == 0 && options.mpiPrefix.empty()) ? chosen
                                                                     : &mpi::allAbis().front();
}

std::optional<MpiInstallation> lookUnder(const mpi::Abi &abi, StringRef prefix, StringRef library) {
  for (const std::string &folder : {std::string("lib"), std::string("lib64"), multiarchFolder()})
    if (const std::string file = (prefix + "/" + folder + "/" + library).str(); fs::exists(file))
      return MpiInstallation{&abi, absolutePath(file), absolutePath(prefix)};
  return std::nullopt;
}

/// The prefixes to search for `libmpi_abi.so`, a name that only the standard ABI's library has.
std::vector<std::string> standardPrefixes(const Options &options) {
  std::vector<std::string> prefixes;
  for (const std::string &folder : options.libraryFolders)
    prefixes.push_back(folder + "/..");
  const std::string command = fs::getMainExecutable(nullptr, nullptr);
  prefixes.push_back(path::parent_path(path::parent_path(command)).str() + "/mpi-abi");
  if (const std::optional<std::string> conda = llvm::sys::Process::GetEnv("CONDA_PREFIX"))
    prefixes.push_back(*conda);
  llvm::append_values(prefixes, "/usr/local", "/usr");
  return prefixes;
}

llvm::Expected<MpiInstallation> locate(const Options &options, const mpi::Abi &abi) {
  const Packaged *package = packageOf(abi);
  const StringRef library = package ? "libmpi.so" : "libmpi_abi.so";
  if (!options.mpiPrefix.empty()) {
    if (std::optional<MpiInstallation> found = lookUnder(abi, options.mpiPrefix, library))
      return *found;
    return createStringError("cannot find '" + library + "' under '" + options.mpiPrefix + "'");
  }
  if (package) {
    if (std::optional<MpiInstallation> found = lookUnder(abi, "/usr", package->library))
      return MpiInstallation{&abi, found->library, ""};
    return createStringError("cannot find " + abi.title + "; on Debian, install " +
                             package->libraryPackage + " and " + package->launcherPackage +
                             ", or name another installation with '--mpi-prefix=DIR'");
  }
  for (const std::string &prefix : standardPrefixes(options))
    if (std::optional<MpiInstallation> found = lookUnder(abi, prefix, library))
      return *found;
  return createStringError("cannot find '" + library + "'; install conda-forge's package " +
                           "'mpich=5', and name its folder with '--mpi-prefix=DIR'");
}

llvm::Expected<std::string> findLauncher(const MpiInstallation &installation) {
  if (!installation.prefix.empty()) {
    const std::string launcher = installation.prefix + "/bin/mpiexec";
    if (fs::can_execute(launcher))
      return launcher;
    return createStringError("cannot find '" + launcher + "'");
  }
  assert(packageOf(*installation.abi) && "only Debian's packages are found without a prefix");
  const Packaged &package = *packageOf(*installation.abi);
  if (llvm::ErrorOr<std::string> launcher = llvm::sys::findProgramByName(package.launcher))
    return *launcher;
  return createStringError("cannot find '" + package.launcher + "'; on Debian, install " +
                           package.launcherPackage);
}

} // namespace

llvm::Expected<MpiInstallation> findMpi(const Options &options, llvm::ArrayRef<std::string> files) {
  llvm::Expected<const mpi::Abi *> abi = chooseAbi(options, files);
  if (!abi)
    return abi.takeError();
  if (!*abi)
    return MpiInstallation();
  return locate(options, **abi);
}

llvm::Expected<std::vector<std::string>> launcherWords(const Options &options,
                                                       const MpiInstallation &installation) {
  std::vector<std::string> words;
  if (options.ranks == 0)
    return words;
  assert(installation.abi && "findMpi chooses an ABI whenever there are ranks");
  if (llvm::Error error = findLauncher(installation).moveInto(words.emplace_back()))
    return error;
  // Open MPI would otherwise bind each rank, with all its threads, to one core, and probe for
  // networks that ranks on one machine do not need.
  if (installation.abi->key == "openmpi")
    llvm::append_values(words, "--oversubscribe", "--allow-run-as-root", "--bind-to", "none",
                        "--mca", "pml", "ob1", "--mca", "btl", "self,vader");
  llvm::append_values(words, "-n", std::to_string(options.ranks));
  return words;
}

} // namespace davit::cli
