// Parses the command line with the table that Options.td generates. Everything that is wrong with a
// command line is found here, before any file is read.

#include "lower/cli/Options.h"

#include "lower/device/Device.h"
#include "lower/mpi/Abi.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

namespace davit::cli {
namespace {

using namespace llvm::opt;
using llvm::createStringError;
using llvm::StringRef;

enum Audience : unsigned {
  Run = 1 << 1,
  Build = 1 << 2,
  Link = 1 << 3,
  Lower = 1 << 4,
  Print = 1 << 5,
  Check = 1 << 6,
  Explain = 1 << 7,
};

enum OptionId {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "lower/cli/Options.inc"
#undef OPTION
};

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "lower/cli/Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "lower/cli/Options.inc"
#undef OPTION
};

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {}
};

struct Subcommand {
  llvm::StringLiteral name;
  Command command;
  Audience audience;
  llvm::StringLiteral operands;
  llvm::StringLiteral summary;
};

constexpr Subcommand subcommands[] = {
    {"run", Command::Run, Run, "FILE... [-- ARGS]", "Build a program and run it"},
    {"build", Command::Build, Build, "FILE... [-o EXE]", "Link an executable (-c: object files)"},
    {"link", Command::Link, Link, "OBJECT... -o OBJECT",
     "Link the device code of objects and archives"},
    {"lower", Command::Lower, Lower, "FILE [-o OUT]", "Write LLVM IR (OUT.bc: bitcode)"},
    {"print", Command::Print, Print, "FILE", "Write the IR as .dvt text"},
    {"check", Command::Check, Check, "FILE...", "Verify only"},
    {"explain", Command::Explain, Explain, "FILE", "Show the constructs, and how each kernel runs"},
};

Options showText(std::string text) {
  Options options;
  options.helpText = std::move(text);
  return options;
}

std::string overview() {
  std::string text = "usage: davit COMMAND [OPTIONS] FILE...\n\n";
  for (const Subcommand &entry : subcommands)
    text += llvm::formatv("  {0,-8}{1,-22}{2}\n", entry.name, entry.operands, entry.summary);
  return text + "\nFILE is .dvt, .mlir, .ll, .bc or Fortran; - is .dvt on standard input.\n"
                "'davit COMMAND --help' lists a command's options.\n";
}

std::string helpFor(const Table &table, const Subcommand &subcommand) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  std::string usage =
      llvm::formatv("davit {0} [OPTIONS] {1}", subcommand.name, subcommand.operands);
  table.printHelp(stream, usage.c_str(), subcommand.summary.data(), /*ShowHidden=*/false,
                  /*ShowAllAliases=*/false, Visibility(subcommand.audience));
  return text;
}

llvm::Error rejectForeignOptions(const Table &table, const ArgList &arguments,
                                 const Subcommand &subcommand) {
  for (const Arg *argument : arguments) {
    const Option &option = argument->getOption();
    if (option.matches(OPT_UNKNOWN)) {
      std::string written = argument->getAsString(arguments);
      std::string nearest;
      bool isClose = table.findNearest(written, nearest, Visibility(subcommand.audience)) <= 2;
      return createStringError("unknown option '" + written + "'" +
                               (isClose ? "; did you mean '" + nearest + "'?" : ""));
    }
    if (!option.matches(OPT_INPUT) && !option.hasVisibilityFlag(subcommand.audience))
      return createStringError("'davit " + subcommand.name + "' does not take '" +
                               argument->getSpelling().rtrim('=') + "'");
  }
  return llvm::Error::success();
}

/// Sets `value` from the last occurrence of an option, if there is one.
llvm::Error readNumber(const ArgList &arguments, OptionId id, unsigned least, unsigned most,
                       unsigned &value) {
  const Arg *argument = arguments.getLastArg(id);
  if (!argument)
    return llvm::Error::success();
  StringRef text = argument->getValue();
  if (text.getAsInteger(10, value) || value < least || value > most)
    return createStringError(llvm::formatv("'{0}' takes a number from {1} to {2}, not '{3}'",
                                           argument->getSpelling().rtrim('='), least, most, text));
  return llvm::Error::success();
}

llvm::Error readOffload(const ArgList &arguments, Options &options) {
  // `explain` defaults to a GPU, since the modes must be those of what flang emits for a GPU.
  options.offload =
      arguments.getLastArgValue(OPT_offload, options.command == Command::Explain ? "simt" : "none");
  options.device = arguments.hasArg(OPT_device);
  options.deviceLibraries = arguments.getAllArgValues(OPT_deviceLibrary);
  options.lld = arguments.getLastArgValue(OPT_lld);
  options.ptxas = arguments.getLastArgValue(OPT_ptxas);
  options.libdevice = arguments.getLastArgValue(OPT_libdevice);
  if (!parseDevice(options.offload))
    return createStringError("'--offload' takes none, cpu, simt or sm_NN from sm_70 on, not '" +
                             options.offload + "'");
  if (options.device && options.offload == "none")
    return createStringError("'--device' needs '--offload' to name a device");
  if (options.command == Command::Link && options.output.empty())
    return createStringError("'davit link' needs '-o' to name the object that it writes");
  return llvm::Error::success();
}

llvm::Error readKernelModes(const ArgList &arguments, Options &options) {
  StringRef mode = arguments.getLastArgValue(OPT_kernelMode, "auto");
  if (mode != "auto" && mode != "generic")
    return createStringError("'--kernel-mode' takes auto or generic, not '" + mode + "'");
  options.genericKernels = mode == "generic";
  if (arguments.hasArg(OPT_json) && arguments.hasArg(OPT_dot))
    return createStringError("'--json' and '--dot' exclude each other");
  options.explainFormat = arguments.hasArg(OPT_json)  ? ExplainFormat::Json
                          : arguments.hasArg(OPT_dot) ? ExplainFormat::Dot
                                                      : ExplainFormat::Tree;
  return llvm::Error::success();
}

llvm::Error readMpi(const ArgList &arguments, Options &options) {
  options.mpi = arguments.getLastArgValue(OPT_mpi);
  options.mpiPrefix = arguments.getLastArgValue(OPT_mpiPrefix);
  if (arguments.hasArg(OPT_mpi) && !mpi::findAbi(options.mpi))
    return createStringError("'--mpi' takes mpich, openmpi or abi, not '" + options.mpi + "'");
  return readNumber(arguments, OPT_ranks, 1, 4096, options.ranks);
}

llvm::Error readValues(const ArgList &arguments, Options &options) {
  if (llvm::Error error = readMpi(arguments, options))
    return error;
  options.output = arguments.getLastArgValue(OPT_output);
  options.compileOnly = arguments.hasArg(OPT_compileOnly);
  options.programArguments = arguments.getAllArgValues(OPT_arguments);
  options.debugInfo = arguments.hasArg(OPT_debug);
  options.runtimeSchedules = arguments.hasArg(OPT_runtimeSchedules);
  options.includeFolders = arguments.getAllArgValues(OPT_includeFolder);
  options.moduleFolder = arguments.getLastArgValue(OPT_moduleFolder);
  options.macros = arguments.getAllArgValues(OPT_define);
  options.libraryFolders = arguments.getAllArgValues(OPT_libraryFolder);
  options.libraries = arguments.getAllArgValues(OPT_library);
  options.time = arguments.hasArg(OPT_time);
  options.printAfter = arguments.getLastArgValue(OPT_printAfter);

  if (!llvm::is_contained({"", "verify", "finalize-maps"}, options.printAfter))
    return createStringError("'--print-after' takes verify or finalize-maps, not '" +
                             options.printAfter + "'");
  if (llvm::Error error = readOffload(arguments, options))
    return error;
  if (llvm::Error error = readKernelModes(arguments, options))
    return error;

  if (llvm::is_contained({Command::Run, Command::Build, Command::Link, Command::Explain},
                         options.command))
    options.optimizationLevel = 2;
  if (llvm::Error error = readNumber(arguments, OPT_optimize, 0, 3, options.optimizationLevel))
    return error;
  options.threads = llvm::hardware_concurrency().compute_thread_count();
  return readNumber(arguments, OPT_threads, 1, 4096, options.threads);
}

std::optional<InputKind> kindOf(StringRef path) {
  if (path == "-")
    return InputKind::Text;
  std::optional<InputKind> kind =
      llvm::StringSwitch<std::optional<InputKind>>(llvm::sys::path::extension(path))
          .CaseLower(".dvt", InputKind::Text)
          .CaseLower(".mlir", InputKind::Mlir)
          .CasesLower({".ll", ".bc"}, InputKind::Llvm)
          .CasesLower({".f", ".for", ".fpp", ".f77"}, InputKind::Fortran)
          .CasesLower({".f90", ".f95", ".f03", ".f08", ".f18"}, InputKind::Fortran)
          .Cases({".o", ".a", ".so"}, InputKind::Linkable)
          .Default(std::nullopt);
  if (!kind && llvm::sys::path::filename(path).contains(".so."))
    return InputKind::Linkable;
  return kind;
}

llvm::Error readInputs(const ArgList &arguments, const Subcommand &subcommand, Options &options) {
  bool links = (subcommand.audience & (Run | Build)) && !options.compileOnly;
  for (const std::string &path : arguments.getAllArgValues(OPT_INPUT)) {
    std::optional<InputKind> kind = kindOf(path);
    if (subcommand.command == Command::Link) { // the device link knows a file by its contents
      options.inputs.push_back({path, kind == InputKind::Llvm ? *kind : InputKind::Linkable});
      continue;
    }
    if (!kind)
      return createStringError("cannot tell what '" + path +
                               "' holds; expected a .dvt, .mlir, .ll, .bc or Fortran file" +
                               (links ? ", an object file or a library" : ""));
    if (kind == InputKind::Linkable && !links)
      return createStringError("'" + path + "' can only be linked, and this command does not link");
    options.inputs.push_back({path, *kind});
  }
  if (options.inputs.empty())
    return createStringError("no input file");
  if (options.inputs.size() > 1 && !subcommand.operands.contains("..."))
    return createStringError("'davit " + subcommand.name + "' takes one input file");
  if (options.inputs.size() > 1 && options.compileOnly && !options.output.empty())
    return createStringError("'-c' with '-o' takes one input file");
  return llvm::Error::success();
}

llvm::Expected<Options> parseSubcommand(const Subcommand &subcommand,
                                        llvm::ArrayRef<const char *> words) {
  Table table;
  unsigned missingIndex = 0, missingCount = 0;
  InputArgList arguments = table.ParseArgs(words, missingIndex, missingCount);
  if (missingCount)
    return createStringError("'" + StringRef(words[missingIndex]) + "' needs a value");
  if (arguments.hasArg(OPT_help))
    return showText(helpFor(table, subcommand));

  Options options;
  options.command = subcommand.command;
  if (llvm::Error error = rejectForeignOptions(table, arguments, subcommand))
    return error;
  if (llvm::Error error = readValues(arguments, options))
    return error;
  if (llvm::Error error = readInputs(arguments, subcommand, options))
    return error;
  return options;
}

} // namespace

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> words) {
  if (words.empty())
    return createStringError("no command given\n" + StringRef(overview()).rtrim());
  StringRef name = words.front();
  if (name == "--help" || name == "-h" || name == "help")
    return showText(overview());
  if (name == "--version")
    return showText("davit " DAVIT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
  for (const Subcommand &subcommand : subcommands)
    if (name == subcommand.name)
      return parseSubcommand(subcommand, words.drop_front());
  return createStringError("unknown command '" + name + "'; 'davit --help' lists the commands");
}

} // namespace davit::cli
