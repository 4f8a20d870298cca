// Compiles a program and runs it by JIT, or prints its LLVM IR.

#include "CodeGen.h"

#include <davit/DeviceLink.h>

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

#include <fstream>

namespace {

const llvm::ExitOnError orExit("error: ");

bool emit(const Program &program, llvm::Module &module, llvm::StringRef mode) {
  return emitProgram(program, module, [&](llvm::IRBuilderBase &ir, const Loop &loop) {
    return mode == "serial"    ? emitSerialLoop(ir, loop)
           : mode == "threads" ? emitThreadedLoop(ir, loop)
                               : emitOffloadedLoop(ir, loop, mode);
  });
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

  const davit::Diagnostics linked = davit::linkDeviceCode(*module);
  llvm::errs() << linked.str();
  if (linked.failed())
    return 1;
  optimize(*module);
  run(*jit, {std::move(module), std::move(context)});
}
