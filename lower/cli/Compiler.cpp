// The command's pipeline, as a plain list of calls into the library.

#include "lower/cli/Compiler.h"

#include "analysis/Nesting.h"
#include "lower/api/HostInput.h"
#include "lower/cli/Fortran.h"
#include "lower/codegen/Codegen.h"

#include <davit/Import.h>
#include <davit/Lower.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

namespace davit::cli {
namespace {

llvm::Error checkReadable(llvm::StringRef path) {
  namespace fs = llvm::sys::fs;
  fs::file_status status;
  std::error_code code = fs::status(path, status);
  if (!code && fs::is_directory(status))
    code = std::make_error_code(std::errc::is_a_directory);
  if (!code || path == "-")
    return llvm::Error::success();
  return llvm::createStringError("cannot read '" + path + "': " + code.message());
}

LowerOptions lowerOptionsFor(const Options &options) {
  LowerOptions result;
  result.threads = options.threads;
  result.debugInfo = options.debugInfo;
  result.runtimeSchedules = options.runtimeSchedules;
  result.offload = options.offload;
  result.genericKernels = options.genericKernels;
  result.afterPass = [&](llvm::StringRef pass, const Module &module) {
    if (pass != options.printAfter)
      return;
    llvm::buffer_ostream stream(llvm::errs());
    print(module, stream, {.locations = options.debugInfo});
  };
  return result;
}

llvm::Error verifyLowered(const llvm::Module &host) {
  if (llvm::Error faults = verifyHost(host))
    return llvm::createStringError("a fault in Davit made invalid LLVM IR of '" + host.getName() +
                                   "':\n" + toString(std::move(faults)));
  return llvm::Error::success();
}

/// Where the module does not say otherwise, it is position-independent code for this machine.
void completeTarget(llvm::Module &host) {
  if (host.getTargetTriple().empty())
    host.setTargetTriple(llvm::Triple(llvm::sys::getProcessTriple()));
  if (host.getDataLayout().isDefault())
    host.setDataLayout(host.getTargetTriple().computeDataLayout());
  if (!host.getModuleFlag("PIC Level"))
    host.setPICLevel(llvm::PICLevel::BigPIC);
  if (!host.getModuleFlag("uwtable"))
    host.setUwtable(llvm::UWTableKind::Async);
}

} // namespace

Compiler::Compiler(const Options &options, Reporter &reporter)
    : options(options), reporter(reporter) {}

Compiler::~Compiler() = default;

llvm::Error Compiler::prepareInputs() {
  for (const Input &input : options.inputs)
    if (llvm::Error error = checkReadable(input.path))
      return error;
  if (!options.hasInput(InputKind::Fortran))
    return llvm::Error::success();
  auto timer = reporter.measure("flang");
  return translateFortran(options, reporter).moveInto(fortran);
}

llvm::Error Compiler::read(size_t input, Source &source) {
  const bool isLlvm = options.inputs[input].kind == InputKind::Llvm;
  if (llvm::Error error = isLlvm ? readMarks(input, source) : readOps(input, source.module))
    return error;
  if (!options.mpi.empty())
    source.module.setAttribute("MPI:Implementation", options.mpi);
  return llvm::Error::success();
}

llvm::Error Compiler::readLlvm(size_t input, Source &source) {
  auto timer = reporter.measure("parse");
  llvm::Expected<llvm::MemoryBufferRef> bytes = reporter.read(options.inputs[input]);
  if (!bytes)
    return bytes.takeError();
  Diagnostics diagnostics;
  source.host = source.file.emplace(*bytes, source.module).read(source.context, diagnostics);
  if (source.host)
    completeTarget(*source.host);
  return reporter.show(diagnostics);
}

llvm::Error Compiler::readMarks(size_t input, Source &source) {
  if (llvm::Error error = readLlvm(input, source))
    return error;
  if (options.debugInfo)
    source.file->addLineTables(*source.host);
  auto timer = reporter.measure("lift");
  Diagnostics diagnostics;
  if (hasMarks(*source.host))
    source.lifted.emplace(*source.host, source.module, diagnostics, *source.file);
  return reporter.show(diagnostics);
}

llvm::Error Compiler::readOps(size_t input, Module &module) {
  const Input &file = options.inputs[input];
  auto timer =
      reporter.measure(file.kind == InputKind::Text ? llvm::StringLiteral("parse") : "import");
  assert((file.kind != InputKind::Fortran || input < fortran.size()) && "prepareInputs ran flang");
  if (file.kind == InputKind::Fortran)
    return reporter.show(importFortran(module, std::exchange(fortran[input], {}), file));
  llvm::Expected<llvm::MemoryBufferRef> source = reporter.read(file);
  if (!source)
    return source.takeError();
  llvm::StringRef text = source->getBuffer(), name = source->getBufferIdentifier();
  return reporter.show(file.kind == InputKind::Text ? parse(module, text, name)
                                                    : importMlir(module, text, name));
}

llvm::Error Compiler::check(size_t input, Source &source) {
  if (llvm::Error error = read(input, source))
    return error;
  auto timer = reporter.measure("verify");
  if (llvm::Error error = reporter.show(verify(source.module, options.threads)))
    return error;
  return reporter.show(checkNesting(source.module));
}

Diagnostics Compiler::lower(size_t input, Source &source) {
  auto timer = reporter.measure("lower");
  if (source.lifted)
    return source.lifted->lower(lowerOptionsFor(options));
  if (source.host)
    return {};
  source.host = std::make_unique<llvm::Module>(options.inputs[input].path, source.context);
  completeTarget(*source.host);
  return davit::lower(source.module, *source.host, lowerOptionsFor(options));
}

llvm::Expected<std::unique_ptr<llvm::Module>> Compiler::readAndLower(size_t input,
                                                                     llvm::LLVMContext &context) {
  Source source{context};
  if (llvm::Error error = read(input, source))
    return error;
  if (llvm::Error error = reporter.show(lower(input, source)))
    return error;
  return std::move(source.host);
}

llvm::Expected<std::unique_ptr<llvm::Module>> Compiler::lower(size_t input,
                                                              llvm::LLVMContext &context) {
  llvm::Expected<std::unique_ptr<llvm::Module>> host = readAndLower(input, context);
  if (!host || (options.optimizationLevel == 0 && options.command == Command::Lower))
    return host;
  auto timer = reporter.measure("optimize");
  // Lowering verifies only functions, but LLVM's passes need the whole module to be valid.
  if (llvm::Error error = verifyLowered(**host))
    return error;
  if (llvm::Error error = createTargetMachine(**host, options.optimizationLevel).moveInto(machine))
    return llvm::createFileError(options.inputs[input].path, std::move(error));
  if (llvm::Error error = optimize(**host, *machine))
    return error;
  return host;
}

llvm::Expected<std::string> Compiler::compile(size_t input) {
  llvm::LLVMContext context;
  llvm::Expected<std::unique_ptr<llvm::Module>> host = lower(input, context);
  if (!host)
    return host.takeError();
  auto timer = reporter.measure("generate code");
  return emitObject(**host, *machine);
}

llvm::Expected<std::string> Compiler::loweredBitcode(size_t input) {
  llvm::LLVMContext context;
  Source source{context};
  if (llvm::Error error = readLlvm(input, source))
    return error;
  if (hasMarks(*source.host))
    return llvm::createStringError("'" + options.inputs[input].path +
                                   "' still has marks; 'davit link' takes what 'davit lower' or "
                                   "'davit build -c' makes of it");
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*source.host, stream);
  return bytes;
}

} // namespace davit::cli
