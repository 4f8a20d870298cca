// From the merged bitcode of a program to the optimized module that an image is made of.

#include "lower/link/Bindings.h"
#include "lower/link/GpuRuntime.h"
#include "lower/link/Image.h"
#include "lower/link/LateFunctions.h"

namespace davit {

namespace {

using llvm::Error;

/// LLVM defaults to the oldest PTX version that a GPU supports, which predates some instructions.
llvm::StringRef featuresOf(llvm::StringRef device) {
  constexpr llvm::StringRef older[] = {"sm_70", "sm_72", "sm_75", "sm_80", "sm_86"};
  return llvm::is_contained(older, device) ? "+ptx73" : "";
}

} // namespace

llvm::Expected<FinishedCode>
finishDeviceCode(DeviceProgram &program, const DeviceLinkOptions &options, llvm::Module *host) {
  llvm::Module &module = program.module();
  const bool isNvidia = module.getTargetTriple().isNVPTX();
  FinishedCode code;
  if (Error error =
          createTargetMachine(module.getTargetTriple(), options.optimization,
                              isNvidia ? program.device() : "", featuresOf(program.device()))
              .moveInto(code.machine))
    return error;
  if (isNvidia)
    adoptLayout(*code.machine, module);
  else
    module.setDataLayout(code.machine->createDataLayout());

  if (Error error = program.addLibraries(options.libraries))
    return error;
  if (Error error = host ? addLateFunctions(program, *host) : Error::success())
    return error;
  const bool isCpu = program.device() == "cpu";
  if (isCpu) {
    defineCpuDeviceRoutines(module);
    stopInUnusableBindings(module, std::bind_front(&DeviceProgram::problemWith, &program));
  }
  if (Error error =
          isCpu ? program.seal() : gpu::completeProgram(program, options, code.fortranTypes))
    return error;
  if (Error error = optimize(module, *code.machine))
    return error;
  if (Error error = isCpu ? Error::success() : gpu::planMemory(program).moveInto(code.plans))
    return error;
  return code;
}

} // namespace davit
