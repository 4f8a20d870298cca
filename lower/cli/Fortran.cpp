// Runs flang's front end. With -save-temps, flang writes its last MLIR to a file before it
// translates that to LLVM IR. We put a named pipe in the file's place and stop flang once the pipe
// is closed, since its own translation may be slow, fail or crash, and is never used.
//
// flang looks for modules in its working folder first, where the user may have stale ones or
// another compiler's. So it works in a temporary folder, and gets absolute paths.

#include "lower/cli/Fortran.h"

#include "lower/cli/FortranModules.h"
#include "lower/cli/Report.h"
#include "lower/cli/Toolchain.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/TargetParser/Host.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace davit::cli {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// What one run of flang left.
struct Outcome {
  /// The MLIR, or the prescanned source.
  std::optional<std::string> text;
  std::string messages;
};

/// Reads a named pipe until its writer closes it. Gives nothing if `writer` ends without opening
/// it.
std::optional<std::string> readPipe(const std::string &path, pid_t writer) {
  pollfd pipe{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN, 0};
  if (pipe.fd < 0)
    return std::nullopt;
  for (bool hasEnded = false; poll(&pipe, 1, 10) <= 0 && !hasEnded;)
    hasEnded = Supervisor::hasEnded(writer);
  fcntl(pipe.fd, F_SETFL, 0);
  llvm::SmallString<0> text;
  bool failed = llvm::errorToBool(fs::readNativeFileToEOF(pipe.fd, text));
  close(pipe.fd);
  if (failed || text.empty())
    return std::nullopt;
  return std::string(text);
}

/// The messages that flang's front end gave on the way to valid MLIR, without what its translation
/// to LLVM IR may have added before we stopped it.
StringRef frontEndWarnings(StringRef messages) {
  StringRef rest = messages;
  auto startsRest = [&](StringRef start) { return rest.starts_with(start); };
  while (!rest.empty() && llvm::none_of(llvm::ArrayRef<StringRef>{"error:", "warning: loc(", "loc(",
                                                                  "LLVM ERROR", "PLEASE submit"},
                                        startsRest))
    rest = rest.split('\n').second;
  return messages.drop_back(rest.size());
}

/// flang writes its MLIR even after its passes have failed, or after it has refused a part of the
/// source and left that out. What a pass has merely not implemented stays in the MLIR.
bool spoilsMlir(StringRef message) {
  return message.contains("error: Lowering to LLVM IR failed") ||
         (message.starts_with("error: loc(") && !message.contains("not yet implemented"));
}

/// flang's messages about `input`, with its path as the user wrote it, and without the warning that
/// comes with every file.
std::string tidyMessages(StringRef messages, const Input &input) {
  if (messages.starts_with("warning: OpenMP support for version"))
    messages = messages.split('\n').second;
  std::string absolute = absolutePath(input.path);
  return llvm::join(llvm::split(messages, absolute), input.path);
}

class FrontEnd {
public:
  FrontEnd(const Options &options, std::string flang, std::string moduleFolder)
      : options(options), flang(std::move(flang)), moduleFolder(std::move(moduleFolder)) {}

  /// Groups `files`, which index the inputs, so that modules are compiled before they are used.
  llvm::Expected<std::vector<std::vector<size_t>>> order(llvm::ArrayRef<size_t> files) const;

  /// The MLIR of `files`, which do not need each other.
  llvm::Expected<std::vector<std::string>> translate(llvm::ArrayRef<size_t> files) const {
    return forEach(files, &FrontEnd::translateFile);
  }

private:
  using Step = llvm::Expected<Outcome> (FrontEnd::*)(const Input &, const std::string &) const;

  llvm::Expected<std::vector<std::string>> forEach(llvm::ArrayRef<size_t> files, Step step) const;
  Outcome runStep(Step step, const Input &input) const;
  llvm::Expected<Outcome> prescanFile(const Input &input, const std::string &folder) const;
  llvm::Expected<Outcome> translateFile(const Input &input, const std::string &folder) const;
  Launch launchFor(const Input &input, llvm::ArrayRef<std::string> action) const;

  const Options &options;
  std::string flang;
  std::string moduleFolder;
};

Launch FrontEnd::launchFor(const Input &input, llvm::ArrayRef<std::string> action) const {
  std::string triple = llvm::sys::getProcessTriple();
  std::vector<std::string> words = {flang,
                                    "-fc1",
                                    "-triple",
                                    triple,
                                    "-fopenmp",
                                    "-fopenmp-version=52",
                                    "--offload-targets=" + triple};
  llvm::append_range(words, action);
  for (const std::string &folder : options.includeFolders)
    words.push_back("-I" + absolutePath(folder));
  if (!options.moduleFolder.empty())
    words.push_back("-I" + absolutePath(options.moduleFolder));
  words.push_back("-I" + absolutePath("."));
  if (!options.macros.empty())
    words.push_back("-cpp");
  for (const std::string &macro : options.macros)
    words.push_back("-D" + macro);
  words.push_back(absolutePath(input.path));
  return {.words = std::move(words), .folder = moduleFolder};
}

llvm::Expected<Outcome> FrontEnd::prescanFile(const Input &input, const std::string &folder) const {
  std::string path = folder + "/prescanned";
  llvm::Expected<ToolResult> result =
      runTool(launchFor(input, {"-E", "-fno-reformat", "-o", path}));
  if (!result)
    return result.takeError();
  auto text = llvm::MemoryBuffer::getFile(path);
  if (!result->succeeded || !text)
    return Outcome{std::nullopt, result->messages};
  // Any warnings come again when the file is translated.
  return Outcome{(*text)->getBuffer().str(), ""};
}

llvm::Expected<Outcome> FrontEnd::translateFile(const Input &input,
                                                const std::string &folder) const {
  std::string stem = folder + "/" + llvm::sys::path::stem(input.path).str();
  std::string pipe = stem + "-llvmir.mlir";
  if (mkfifo(pipe.c_str(), 0600) != 0)
    return llvm::createFileError(pipe, llvm::errnoAsErrorCode());

  // Below -O2, flang leaves array assignments to its runtime, which no GPU has.
  unsigned level = std::max(options.optimizationLevel, options.offload == "none" ? 0U : 2U);
  // flang's "staging" option would let `private` stand on `target`, but it also privatizes some
  // variables that are mapped, and so loses their values.
  Launch launch =
      launchFor(input, {"-emit-llvm-bc", "-O" + std::to_string(level), "-save-temps=obj", "-mmlir",
                        "--mlir-print-op-generic", "-mmlir", "--mlir-print-debuginfo", "-o",
                        folder + "/unused.bc"});
  std::optional<std::string> mlir;
  llvm::Expected<ToolResult> result = runTool(std::move(launch), [&](pid_t flang) {
    mlir = readPipe(pipe, flang);
    kill(flang, SIGKILL);
  });
  if (!result)
    return result.takeError();
  if (!mlir || llvm::any_of(llvm::split(result->messages, '\n'), spoilsMlir))
    return Outcome{std::nullopt, result->messages};
  return Outcome{std::move(mlir), frontEndWarnings(result->messages).str()};
}

Outcome FrontEnd::runStep(Step step, const Input &input) const {
  llvm::Expected<std::string> folder = Supervisor::get().createFolder();
  llvm::Expected<Outcome> outcome = folder ? (this->*step)(input, *folder) : folder.takeError();
  if (!outcome)
    return {std::nullopt, "davit: error: " + llvm::toString(outcome.takeError()) + "\n"};
  outcome->messages = tidyMessages(outcome->messages, input);
  if (!outcome->text && outcome->messages.empty())
    outcome->messages = "davit: error: flang failed on '" + input.path + "' without a message\n";
  return std::move(*outcome);
}

/// Runs flang on several files at once, and shows its messages in the order of the files.
llvm::Expected<std::vector<std::string>> FrontEnd::forEach(llvm::ArrayRef<size_t> files,
                                                           Step step) const {
  std::vector<Outcome> outcomes(files.size());
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(options.threads));
  for (size_t i = 0; i < files.size(); ++i)
    pool.async([&, i] { outcomes[i] = runStep(step, options.inputs[files[i]]); });
  pool.wait();

  std::vector<std::string> texts;
  for (Outcome &outcome : outcomes) {
    llvm::errs() << outcome.messages;
    if (outcome.text)
      texts.push_back(std::move(*outcome.text));
  }
  if (texts.size() != files.size())
    return alreadyReported();
  return texts;
}

llvm::Expected<std::vector<std::vector<size_t>>>
FrontEnd::order(llvm::ArrayRef<size_t> files) const {
  if (files.size() == 1)
    return std::vector<std::vector<size_t>>{files.vec()};
  llvm::Expected<std::vector<std::string>> sources = forEach(files, &FrontEnd::prescanFile);
  if (!sources)
    return sources.takeError();
  std::vector<FortranModules> modules;
  for (auto [file, source] : llvm::zip_equal(files, *sources))
    modules.push_back(scanModules(options.inputs[file].path, source));

  llvm::Expected<std::vector<std::vector<size_t>>> waves = orderByModules(modules);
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

llvm::Expected<std::vector<std::string>> translateFortran(const Options &options) {
  std::vector<std::string> mlir(options.inputs.size());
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
  FrontEnd frontEnd(options, *flang, *moduleFolder);

  llvm::Expected<std::vector<std::vector<size_t>>> waves = frontEnd.order(files);
  if (!waves)
    return waves.takeError();
  for (const std::vector<size_t> &wave : *waves) {
    llvm::Expected<std::vector<std::string>> texts = frontEnd.translate(wave);
    if (!texts)
      return texts.takeError();
    for (auto [file, text] : llvm::zip_equal(wave, *texts))
      mlir[file] = std::move(text);
  }

  if (options.compileOnly || !options.moduleFolder.empty()) {
    StringRef folder = options.moduleFolder;
    if (llvm::Error error = keepModuleFiles(*moduleFolder, folder.empty() ? "." : folder))
      return error;
  }
  return mlir;
}

} // namespace davit::cli
