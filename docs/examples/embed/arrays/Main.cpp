// Compiles a program and runs it by JIT, or prints its LLVM IR.

#include "CodeGen.h"

#include <davit/DeviceLink.h>
#include <davit/Marks.h>

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

#include <fstream>

namespace {

const llvm::ExitOnError orExit("error: ");

bool show(const davit::Diagnostics &found) {
  llvm::errs() << found.str();
  return !found.failed();
}

bool emit(const Program &program, llvm::Module &module, const std::string &mode) {
  Backend serial;
  Threads threads;
  Device device;
  const bool offloads = mode != "serial" && mode != "threads";
  emitProgram(program, module, offloads ? device : mode == "threads" ? threads : serial);
  return show(davit::lowerMarks(module, {.offload = offloads ? mode : "none"}));
}

void optimize(llvm::Module &module) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  orExit(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), "default<O2>", nullptr, options)));
  LLVMDisposePassBuilderOptions(options);
}

void run(llvm::orc::LLJIT &jit, llvm::orc::ThreadSafeModule module) {
  orExit(jit.addIRModule(std::move(module)));
  orExit(jit.initialize(jit.getMainJITDylib())); // registers the device's image
  orExit(jit.lookup("run")).toPtr<void()>()();
  orExit(jit.deinitialize(jit.getMainJITDylib())); // and unregisters it
}

} // namespace

int main(int argc, char **argv) {
  const bool onlyPrints = argc == 4 && llvm::StringRef(argv[3]) == "--emit-llvm";
  if (argc != 3 && !onlyPrints) {
    llvm::errs() << "usage: arrays serial|threads|cpu|simt|sm_NN FILE [--emit-llvm]\n";
    return 2;
  }
  std::ifstream text(argv[2]);
  if (!text)
    orExit(llvm::createFileError(argv[2], llvm::errnoAsErrorCode()));
  const std::optional<Program> program = parse(text, argv[2]);
  if (!program)
    return 1;

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const auto jit = orExit(llvm::orc::LLJITBuilder().create());
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>(program->file, *context);
  module->setTargetTriple(jit->getTargetTriple());
  module->setDataLayout(jit->getDataLayout());
  if (!emit(*program, *module, argv[1]))
    return 1;
  if (onlyPrints) {
    llvm::outs() << *module;
    return 0;
  }

  if (!show(davit::linkDeviceCode(*module)))
    return 1;
  optimize(*module);
  run(*jit, {std::move(module), std::move(context)});
}
