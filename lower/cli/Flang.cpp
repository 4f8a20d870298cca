// With -save-temps, flang writes its first MLIR to a file, and its last to another before it
// translates that to LLVM IR. We put a named pipe in the second file's place and stop flang once
// the pipe is closed, since its own translation may be slow, fail or crash, and is never used.
//
// flang looks for modules in its working folder first, where the user may have stale ones or
// another compiler's. So it works in a temporary folder, and gets absolute paths.

#include "lower/cli/Flang.h"

#include "lower/cli/Toolchain.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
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

std::optional<std::string> readFile(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

/// The folder of `omp_lib.h`. flang looks there only for its intrinsic modules, which stay
/// intrinsic as long as the path is spelled just as flang spells it.
std::string includeFolderOf(StringRef program) {
  llvm::SmallString<128> folder;
  fs::real_path(program, folder);
  return (llvm::sys::path::parent_path(folder) + "/../include/flang/").str();
}

/// Reads a named pipe until it is closed. Gives nothing if `writer` ends without opening it.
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

/// Whether the message means that flang has refused a part of the source and left it out of the
/// HLFIR. "Not yet implemented" and errors about an op come from later passes.
bool spoilsHlfir(StringRef message) {
  return message.starts_with("error: loc(") && !message.contains("not yet implemented") &&
         !message.contains("' op ");
}

/// Whether the message means that flang's passes have failed. It writes its last MLIR even then.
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

} // namespace

StringRef frontEndWarnings(StringRef messages) {
  StringRef rest = messages;
  while (!rest.empty() && !hlfir::startsWithAny(rest, {"error:", "warning: loc(", "loc(",
                                                       "LLVM ERROR", "PLEASE submit"}))
    rest = rest.split('\n').second;
  return messages.drop_back(rest.size());
}

Launch Flang::launchFor(const std::string &path, llvm::ArrayRef<std::string> action) const {
  std::string triple = llvm::sys::getProcessTriple();
  std::vector<std::string> words = {program.str(),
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
  words.push_back("-I" + includeFolderOf(program));
  if (!options.macros.empty() && path == input.path) {
    words.push_back("-cpp");
    for (const std::string &macro : options.macros)
      words.push_back("-D" + macro);
  }
  words.push_back(absolutePath(path));
  // Naming the functions in the stack dump of a crash takes seconds, and the dump is not shown.
  return {.words = std::move(words),
          .defaultEnvironment = {"LLVM_DISABLE_SYMBOLIZATION=1"},
          .folder = moduleFolder.str()};
}

FlangRun Flang::inNewFolder(Job job) const {
  llvm::Expected<std::string> folder = Supervisor::get().createFolder();
  llvm::Expected<FlangRun> run = folder ? job(*folder) : folder.takeError();
  if (!run)
    return {std::nullopt, "", "davit: error: " + llvm::toString(run.takeError()) + "\n"};
  run->messages = tidyMessages(run->messages, input);
  return std::move(*run);
}

FlangRun Flang::prescan(StringRef option) const {
  return inNewFolder([&](const std::string &folder) -> llvm::Expected<FlangRun> {
    const std::string path = folder + "/prescanned";
    llvm::Expected<ToolResult> result =
        runTool(launchFor(input.path, {"-E", option.str(), "-o", path}));
    if (!result)
      return result.takeError();
    if (!result->succeeded)
      return FlangRun{std::nullopt, "", result->messages};
    // Any warnings come again when the file is translated.
    return FlangRun{readFile(path), "", ""};
  });
}

llvm::Expected<FlangRun> Flang::translateFile(const std::string &path,
                                              const std::string &folder) const {
  std::string stem = folder + "/" + llvm::sys::path::stem(path).str();
  std::string pipe = stem + "-llvmir.mlir";
  if (mkfifo(pipe.c_str(), 0600) != 0)
    return llvm::createFileError(pipe, llvm::errnoAsErrorCode());

  // Below -O2, flang leaves array assignments to its runtime, which no GPU has.
  unsigned level = std::max(options.optimizationLevel, options.offload == "none" ? 0U : 2U);
  Launch launch = launchFor(path, {"-emit-llvm-bc", "-O" + std::to_string(level), "-save-temps=obj",
                                   "-mmlir", "--mlir-print-op-generic", "-mmlir",
                                   "--mlir-print-debuginfo", "-o", folder + "/unused.bc"});
  // The preprocessor has expanded the macros already, and doubled each backslash.
  if (path != input.path)
    llvm::append_values(launch.words, "-nocpp", "-fbackslash");
  if (isStaging)
    llvm::append_values(launch.words, "-mmlir", "--enable-delayed-privatization-staging");
  std::optional<std::string> mlir;
  llvm::Expected<ToolResult> result = runTool(std::move(launch), [&](pid_t flang) {
    mlir = readPipe(pipe, flang);
    kill(flang, SIGKILL);
  });
  if (!result)
    return result.takeError();
  FlangRun run{std::nullopt, "", result->messages};
  const auto lines = llvm::split(result->messages, '\n');
  if (llvm::none_of(lines, spoilsHlfir))
    run.hlfir = readFile(stem + "-fir.mlir").value_or("");
  if (mlir && llvm::none_of(lines, spoilsMlir)) {
    run.text = std::move(mlir);
    run.messages = frontEndWarnings(result->messages).str();
  }
  return run;
}

FlangRun Flang::translateText(StringRef text, StringRef extension) const {
  return inNewFolder([&](const std::string &folder) -> llvm::Expected<FlangRun> {
    const std::string path = (folder + "/mended" + extension).str();
    if (llvm::Error error =
            Supervisor::get().writeOutput(path, [&](llvm::raw_ostream &stream) { stream << text; }))
      return error;
    llvm::Expected<FlangRun> run = translateFile(path, folder);
    if (run)
      run->messages = llvm::join(llvm::split(run->messages, path), input.path);
    return run;
  });
}

FlangRun Flang::translate() const {
  return inNewFolder([&](const std::string &folder) { return translateFile(input.path, folder); });
}

FlangRun Flang::translatePreprocessed(StringRef source) const {
  return translateText(source, llvm::sys::path::extension(input.path));
}

} // namespace davit::cli
