// The image of `sm_NN`: LLVM writes PTX, and NVIDIA's assembler turns it into a cubin.

#include "lower/link/Image.h"
#include "lower/link/Tool.h"
#include "lower/link/gpu/Legalize.h"

namespace davit {
namespace {

/// A driver loads the cubins of all CUDA releases up to its own major version. ptxas names its
/// release in the cubin, unless it is older than any driver that libomptarget accepts.
int32_t oldestDriverFor(llvm::StringRef cubin) {
  int32_t major = 0;
  cubin.split("Cuda compilation tools, release ").second.consumeInteger(10, major);
  return 1000 * major;
}

} // namespace

// The back end reads the module's layout, but with LLVM's asserts on it demands that the machine's
// is the same, and a machine has no setter for it.
void adoptLayout(llvm::TargetMachine &machine, const llvm::Module &module) {
  struct Access : llvm::TargetMachine {
    using TargetMachine::DL;
  };
  const_cast<llvm::DataLayout &>(machine.*&Access::DL) = module.getDataLayout();
}

llvm::Expected<Image> buildCubin(llvm::Module &module, llvm::TargetMachine &machine,
                                 const DeviceLinkOptions &options) {
  llvm::Expected<std::string> assembler = findTool(options.ptxas, {"ptxas"});
  if (!assembler)
    return assembler.takeError();
  llvm::Expected<std::string> ptx = gpu::emitPtx(module, machine);
  if (!ptx)
    return ptx.takeError();

  Image image;
  llvm::StringRef level = options.optimization == 0 ? "-O0" : "-O3";
  if (llvm::Error error =
          runTool(*assembler, {"ptxas", "-m64", level, "--gpu-name", machine.getTargetCPU()},
                  {{"kernels.ptx", *ptx}}, ToolOutput::File, options.temporaryFolder)
              .moveInto(image.bytes))
    return error;
  image.target = machine.getTargetCPU();
  image.ptx = std::move(*ptx);
  image.driverVersion = oldestDriverFor(image.bytes);
  return image;
}

} // namespace davit
