// One function for each subcommand. Every output goes through the supervisor, and is written only
// once all that it depends on has succeeded.

#include "lower/cli/Commands.h"

#include "lower/cli/Compiler.h"
#include "lower/cli/Executable.h"
#include "lower/cli/Explain.h"
#include "lower/cli/Offload.h"
#include "lower/cli/Supervisor.h"

#include <davit/IR.h>
#include <davit/Text.h>

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace davit::cli {
namespace {

using llvm::StringRef;

llvm::Error writeBytes(StringRef path, StringRef bytes, bool isExecutable = false) {
  return Supervisor::get().writeOutput(
      path, [&](llvm::raw_ostream &stream) { stream << bytes; }, isExecutable);
}

llvm::Expected<std::string> writeTemporaryFile(StringRef name, StringRef bytes,
                                               bool isExecutable = false) {
  llvm::Expected<std::string> folder = Supervisor::get().createFolder();
  if (!folder)
    return folder.takeError();
  std::string path = *folder + "/" + name.str();
  if (llvm::Error error = writeBytes(path, bytes, isExecutable))
    return error;
  return path;
}

std::string objectName(const Input &input) {
  return (input.path == "-" ? "a" : llvm::sys::path::stem(input.path).str()) + ".o";
}

class Session {
public:
  explicit Session(const Options &options)
      : options(options), reporter(options), compiler(options, reporter) {}

  llvm::Expected<int> execute();

private:
  llvm::Error protectInputs() const;
  StringRef outputOr(StringRef fallback) const {
    return options.output.empty() ? fallback : StringRef(options.output);
  }
  using Conversion = llvm::Expected<std::string> (Compiler::*)(size_t input);
  /// A path for each input: its own, or that of a temporary file with what `convert` makes of it.
  llvm::Expected<std::vector<std::string>>
  filesToLink(llvm::function_ref<bool(InputKind)> needsConverting, Conversion convert);
  /// The bytes of the executable.
  llvm::Expected<std::string> compileAndLink();

  llvm::Expected<int> run();
  llvm::Error produceOutput();
  llvm::Error build();
  llvm::Error buildObjects();
  llvm::Error link();
  llvm::Error lower();
  llvm::Error print();
  llvm::Error check();
  llvm::Error explain();

  const Options &options;
  Reporter reporter;
  Compiler compiler;
  MpiInstallation mpi;
};

llvm::Expected<int> Session::execute() {
  if (llvm::Error error = protectInputs())
    return error;
  if (llvm::Error error = compiler.prepareInputs())
    return error;
  if (options.command == Command::Run)
    return run();
  if (llvm::Error error = produceOutput())
    return error;
  reporter.showTimes();
  return 0;
}

llvm::Error Session::produceOutput() {
  switch (options.command) {
  case Command::Build:
    return options.compileOnly ? buildObjects() : build();
  case Command::Link:
    return link();
  case Command::Lower:
    return lower();
  case Command::Print:
    return print();
  case Command::Check:
    return check();
  case Command::Explain:
    return explain();
  case Command::Help:
    return writeBytes("-", options.helpText);
  case Command::Run:
    break;
  }
  llvm_unreachable("run has no output");
}

llvm::Error Session::protectInputs() const {
  for (const Input &input : options.inputs)
    if (llvm::sys::fs::equivalent(input.path, options.output))
      return llvm::createStringError("the output '" + options.output + "' is also an input");
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::string>>
Session::filesToLink(llvm::function_ref<bool(InputKind)> needsConverting, Conversion convert) {
  std::vector<std::string> files;
  for (auto [index, input] : llvm::enumerate(options.inputs)) {
    files.push_back(input.path);
    if (!needsConverting(input.kind))
      continue;
    llvm::Expected<std::string> bytes = (compiler.*convert)(index);
    if (!bytes)
      return bytes.takeError();
    if (llvm::Error error = writeTemporaryFile(objectName(input), *bytes).moveInto(files.back()))
      return error;
  }
  return files;
}

llvm::Expected<std::string> Session::compileAndLink() {
  auto isSource = [](InputKind kind) { return kind != InputKind::Linkable; };
  std::vector<std::string> files;
  if (llvm::Error error = filesToLink(isSource, &Compiler::compile).moveInto(files))
    return error;
  llvm::Expected<DeviceLink> devices = linkDevices(options, reporter, files);
  if (!devices)
    return devices.takeError();
  // This object goes first, so that archives later in the link supply the image's imports.
  if (!devices->object.empty())
    if (llvm::Error error = writeTemporaryFile("devices.o", devices->object)
                                .moveInto(*files.emplace(files.begin())))
      return error;
  auto timer = reporter.measure("link");
  if (llvm::Error error = findMpi(options, files).moveInto(mpi))
    return error;
  return linkExecutable(options, std::move(files), devices->runtime, mpi);
}

llvm::Expected<int> Session::run() {
  llvm::Expected<std::string> executable = compileAndLink();
  if (!executable)
    return executable.takeError();
  const StringRef name = llvm::sys::path::stem(options.inputs.front().path);
  executable =
      writeTemporaryFile(name.empty() ? "program" : name, *executable, /*isExecutable=*/true);
  if (!executable)
    return executable.takeError();
  reporter.showTimes();
  llvm::Expected<int> status = runExecutable(options, *executable, mpi);
  // MPICH's launcher reports success for ranks that a signal has ended.
  if (options.ranks != 0)
    Supervisor::get().endIfSignalled();
  return status;
}

llvm::Error Session::build() {
  llvm::Expected<std::string> executable = compileAndLink();
  if (!executable)
    return executable.takeError();
  return writeBytes(outputOr("a.out"), *executable, /*isExecutable=*/true);
}

llvm::Error Session::buildObjects() {
  llvm::StringMap<StringRef> sourceOf;
  for (const Input &input : options.inputs)
    if (auto [entry, isNew] = sourceOf.try_emplace(objectName(input), input.path); !isNew)
      return llvm::createStringError("'" + entry->second + "' and '" + input.path +
                                     "' would both be written to '" + entry->first() + "'");

  for (auto [index, input] : llvm::enumerate(options.inputs)) {
    llvm::Expected<std::string> object = compiler.compile(index);
    if (!object)
      return object.takeError();
    if (llvm::Error error = writeBytes(outputOr(objectName(input)), *object))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error Session::link() {
  auto isLlvm = [](InputKind kind) { return kind == InputKind::Llvm; };
  std::vector<std::string> files;
  if (llvm::Error error = filesToLink(isLlvm, &Compiler::loweredBitcode).moveInto(files))
    return error;
  llvm::Expected<DeviceLink> devices = linkDevices(options, reporter, files);
  return devices ? writeBytes(options.output, devices->object) : devices.takeError();
}

llvm::Error Session::lower() {
  // Leak the context: the process is about to end, and freeing a large module adds 10% to its time.
  auto *context = new llvm::LLVMContext;
  llvm::BuryPointer(context);
  llvm::Expected<std::unique_ptr<llvm::Module>> lowered = compiler.lower(0, *context);
  if (lowered && options.device)
    lowered = extractDeviceModule(options, **lowered);
  if (!lowered)
    return lowered.takeError();
  const llvm::Module *module = lowered->release(); // the context still owns it
  auto timer = reporter.measure("write");
  return Supervisor::get().writeOutput(outputOr("-"), [&](llvm::raw_ostream &stream) {
    if (options.output.ends_with(".bc"))
      llvm::WriteBitcodeToFile(*module, stream);
    else
      stream << *module;
  });
}

llvm::Error Session::print() {
  llvm::LLVMContext context;
  Source source{context};
  if (llvm::Error error = compiler.check(0, source))
    return error;
  auto timer = reporter.measure("write");
  const PrintOptions style{.locations = options.debugInfo};
  return Supervisor::get().writeOutput(outputOr("-"), [&](llvm::raw_ostream &stream) {
    davit::print(source.module, stream, style);
  });
}

llvm::Error Session::check() {
  llvm::Error errors = llvm::Error::success();
  for (size_t input = 0; input < options.inputs.size(); ++input) {
    llvm::LLVMContext context;
    Source source{context};
    errors = llvm::joinErrors(std::move(errors), compiler.check(input, source));
  }
  return errors;
}

llvm::Error Session::explain() {
  llvm::LLVMContext context;
  Source source{context};
  if (llvm::Error error = compiler.check(0, source))
    return error;
  auto timer = reporter.measure("explain");
  Explanation explanation(source.module, options);
  if (explanation.hasKernels() && options.explainFormat != ExplainFormat::Dot)
    explanation.memory.emplace(findMemoryUse(options, compiler, source));
  return Supervisor::get().writeOutput(outputOr("-"), [&](llvm::raw_ostream &stream) {
    if (options.explainFormat == ExplainFormat::Json)
      explanation.printJson(stream);
    else if (options.explainFormat == ExplainFormat::Dot)
      explanation.printDot(stream);
    else
      explanation.printTree(stream);
  });
}

} // namespace

llvm::Expected<int> execute(const Options &options) { return Session(options).execute(); }

} // namespace davit::cli
