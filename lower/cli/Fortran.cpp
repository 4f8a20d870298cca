// Translates the Fortran inputs, several at once, each after those whose modules it uses.

#include "lower/cli/Fortran.h"

#include "ir/import/flang/Mends.h"
#include "lower/cli/FortranModules.h"
#include "lower/cli/Toolchain.h"

#include <davit/Import.h>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

namespace davit::cli {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// Runs `job` on several of the inputs at once.
void forEach(const Options &options, llvm::ArrayRef<size_t> files,
             llvm::function_ref<void(size_t)> job) {
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.threads));
  for (const size_t file : files)
    pool.async([=] { job(file); });
  pool.wait();
}

/// Groups `files`, which index the inputs, so that modules are compiled before they are used.
llvm::Expected<FileLists> order(const Options &options, llvm::ArrayRef<size_t> files,
                                llvm::function_ref<Flang(size_t)> flangFor) {
  if (files.size() == 1)
    return FileLists{files.vec()};
  std::vector<FlangRun> runs(options.inputs.size());
  forEach(options, files, [&](size_t file) { runs[file] = flangFor(file).cook(); });
  std::vector<FortranModules> modules;
  for (const size_t file : files) {
    const std::string &path = options.inputs[file].path;
    llvm::errs() << runs[file].messages;
    if (runs[file].text)
      modules.push_back(scanModules(path, *runs[file].text));
    else if (runs[file].messages.empty())
      llvm::errs() << "davit: error: flang failed on '" << path << "' without a message\n";
  }
  if (modules.size() != files.size())
    return alreadyReported();

  llvm::Expected<FileLists> waves = orderByModules(modules);
  if (waves)
    for (std::vector<size_t> &wave : *waves)
      for (size_t &index : wave)
        index = files[index];
  return waves;
}

/// Copies the module files that flang wrote to where the user keeps them. One that has not changed
/// keeps its time stamp, so that a build tool need not recompile its users.
llvm::Error keepModuleFiles(StringRef from, StringRef to) {
  std::error_code code;
  for (fs::directory_iterator entry(from, code), end; !code && entry != end;
       entry.increment(code)) {
    auto fresh = llvm::MemoryBuffer::getFile(entry->path());
    if (!fresh)
      return llvm::createFileError(entry->path(), fresh.getError());
    std::string path = (to + "/" + llvm::sys::path::filename(entry->path())).str();
    auto old = llvm::MemoryBuffer::getFile(path);
    if (old && (*old)->getBuffer() == (*fresh)->getBuffer())
      continue;
    if (llvm::Error error = Supervisor::get().writeOutput(
            path, [&](llvm::raw_ostream &stream) { stream << (*fresh)->getBuffer(); }))
      return error;
  }
  return llvm::errorCodeToError(code);
}

} // namespace

llvm::Expected<std::vector<Translation>> translateFortran(const Options &options,
                                                          Reporter &reporter) {
  std::vector<Translation> translations(options.inputs.size());
  std::vector<size_t> files;
  for (auto [index, input] : llvm::enumerate(options.inputs))
    if (input.kind == InputKind::Fortran)
      files.push_back(index);

  llvm::Expected<std::string> flang = findLlvmTool("flang", "flang-22 and libflang-22-dev");
  if (!flang)
    return flang.takeError();
  llvm::Expected<std::string> moduleFolder = Supervisor::get().createFolder();
  if (!moduleFolder)
    return moduleFolder.takeError();
  const auto flangFor = [&](size_t file) {
    return Flang(options, *flang, *moduleFolder, options.inputs[file]);
  };

  llvm::Expected<FileLists> waves = order(options, files, flangFor);
  if (!waves)
    return waves.takeError();
  for (const std::vector<size_t> &wave : *waves) {
    forEach(options, wave, [&](size_t file) {
      translations[file] = translateAndMend(flangFor(file), options.inputs[file]);
    });
    bool failed = false;
    for (const size_t file : wave) {
      llvm::errs() << translations[file].messages;
      failed |= llvm::errorToBool(reporter.show(translations[file].diagnostics)) ||
                !translations[file].mlir;
    }
    if (failed)
      return alreadyReported();
  }

  if (options.compileOnly || !options.moduleFolder.empty()) {
    StringRef folder = options.moduleFolder;
    if (llvm::Error error = keepModuleFiles(*moduleFolder, folder.empty() ? "." : folder))
      return error;
  }
  return translations;
}

Diagnostics importFortran(Module &module, const Translation &translation, const Input &input) {
  Diagnostics diagnostics = importMlir(module, *translation.mlir, nameOfMlir(input));
  const auto &loops = translation.loopDirectives;
  if (diagnostics.failed() || loops.empty())
    return diagnostics;
  const auto loopAt = [&](Location place) {
    return loops.find(hlfir::sourceLine(place.file.str(), place.line));
  };
  importer::mendLoopIndices(module, [&](Location place, StringRef index) {
    return loopAt(place) != loops.end() && !loopAt(place)->second.lists("private", index);
  });
  importer::mendTeamsLoops(module, [&](Location place) { return loopAt(place) != loops.end(); });
  return diagnostics;
}

} // namespace davit::cli
