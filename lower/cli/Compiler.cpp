// The command's pipeline, as a plain list of calls into the library.

#include "lower/cli/Compiler.h"

#include "analysis/Nesting.h"
#include "lower/cli/Fortran.h"
#include "lower/codegen/Codegen.h"

#include <davit/Import.h>
#include <davit/Lower.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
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
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (!llvm::verifyModule(host, &stream))
    return llvm::Error::success();
  return llvm::createStringError("a fault in Davit made invalid LLVM IR of '" + host.getName() +
                                 "':\n" + llvm::StringRef(faults).rtrim());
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

llvm::Error Compiler::read(size_t input, Module &module) {
  if (llvm::Error error = readSource(input, module))
    return error;
  if (!options.mpi.empty())
    module.setAttribute("MPI:Implementation", options.mpi);
  return llvm::Error::success();
}

llvm::Error Compiler::readSource(size_t input, Module &module) {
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

llvm::Error Compiler::check(size_t input, Module &module) {
  if (llvm::Error error = read(input, module))
    return error;
  auto timer = reporter.measure("verify");
  if (llvm::Error error = reporter.show(verify(module, options.threads)))
    return error;
  return reporter.show(checkNesting(module));
}

llvm::Error Compiler::lowerInto(size_t input, llvm::Module &host) {
  Module module;
  if (llvm::Error error = read(input, module))
    return error;
  auto timer = reporter.measure("lower");
  return reporter.show(davit::lower(module, host, lowerOptionsFor(options)));
}

llvm::Expected<std::unique_ptr<llvm::Module>> Compiler::lower(size_t input,
                                                              llvm::LLVMContext &context) {
  llvm::Triple triple(llvm::sys::getProcessTriple());
  if (!machine)
    if (llvm::Error error =
            createTargetMachine(triple, options.optimizationLevel).moveInto(machine))
      return error;
  auto host = std::make_unique<llvm::Module>(options.inputs[input].path, context);
  host->setTargetTriple(triple);
  host->setDataLayout(machine->createDataLayout());
  host->setPICLevel(llvm::PICLevel::BigPIC);
  host->setUwtable(llvm::UWTableKind::Async);
  if (llvm::Error error = lowerInto(input, *host))
    return error;

  if (options.optimizationLevel > 0 || options.command != Command::Lower) {
    auto timer = reporter.measure("optimize");
    // Lowering verifies only functions, but LLVM's passes need the whole module to be valid.
    if (llvm::Error error = verifyLowered(*host))
      return error;
    if (llvm::Error error = optimize(*host, *machine))
      return error;
  }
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

} // namespace davit::cli
