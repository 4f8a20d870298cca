#include "lower/link/GpuRuntime.h"

#include "analysis/KnownFunctions.h"
#include "lower/device/DeviceFormat.h"
#include "lower/gpu/DeviceCalls.h"
#include "lower/link/Bindings.h"
#include "lower/link/gpu/FortranTypes.h"
#include "lower/link/gpu/Legalize.h"
#include "lower/link/memory/Placement.h"
#include "lower/link/memory/StorageCalls.h"

#include <llvm/Bitcode/BitcodeReader.h>

namespace davit::gpu {
namespace {

using llvm::Error;
using llvm::Function;
using llvm::StringRef;

alignas(4) constexpr char nvptxRuntime[] =
#include "runtime-shims/nvptx-gpu.inc"
    ;
alignas(4) constexpr char simtRuntime[] =
#include "runtime-shims/simt-gpu.inc"
    ;
alignas(4) constexpr char nvptxStorage[] =
#include "runtime-shims/nvptx-storage.inc"
    ;
alignas(4) constexpr char simtStorage[] =
#include "runtime-shims/simt-storage.inc"
    ;

template <size_t Size> llvm::MemoryBufferRef embedded(const char (&bitcode)[Size]) {
  return {StringRef(bitcode, Size - 1), "the device runtime"};
}

void redirectCLibrary(llvm::Module &module) {
  for (Function &function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || !isRedirectedFunction(function.getName()))
      continue;
    std::string name = ("__davit_" + function.getName()).str();
    function.replaceAllUsesWith(
        module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
    function.eraseFromParent();
  }
}

/// Drops the function attributes that would keep LLVM from inlining library code into kernels.
void dropCompilerSettings(llvm::Module &module) {
  for (Function &function : module)
    for (StringRef setting : {"target-cpu", "target-features", "tune-cpu", "no-builtins",
                              "frame-pointer", "min-legal-vector-width"})
      function.removeFnAttr(setting);
}

Error addBitcode(DeviceProgram &program, llvm::MemoryBufferRef bitcode) {
  // Lazily, since a program needs few of the functions.
  auto library = llvm::getLazyBitcodeModule(bitcode, program.module().getContext());
  if (!library)
    return llvm::createFileError(bitcode.getBufferIdentifier(), library.takeError());
  dropCompilerSettings(**library);
  return program.addLibrary(std::move(*library));
}

Error addLibdevice(DeviceProgram &program, const DeviceLinkOptions &options) {
  llvm::Expected<std::string> path = findLibdevice(options);
  if (!path)
    return path.takeError();
  auto file = llvm::MemoryBuffer::getFile(*path);
  if (!file)
    return llvm::createStringError("the kernels' math needs CUDA's libdevice, but '" + *path +
                                   "' cannot be read: " + file.getError().message());
  if (Error error = addBitcode(program, **file))
    return error;
  choosePreciseMath(program.module());
  return program.seal();
}

/// The functions that the program itself calls and does not define, aside from math and the
/// intrinsics that a GPU has.
std::vector<std::string> findImports(const llvm::Module &module) {
  std::vector<std::string> names;
  for (const Function &function : module)
    if (function.isDeclaration() &&
        !(function.isIntrinsic() && isGpuIntrinsic(function.getName())) &&
        !isRealMathFunction(function.getName()) && function.getName() != "__davit_simt_launch" &&
        storageCallNamed(function.getName()) == StorageCall::None)
      names.push_back(function.getName().str());
  return names;
}

std::string describeMissing(StringRef name) {
  if (name.consume_front(format::refusalPrefix))
    return name.str();
  return ("'" + name +
          "' cannot run on a GPU: no input defines it for the device, and the device "
          "runtime does not have it")
      .str();
}

Error refuseInitializedTeamMemory(const llvm::Module &module) {
  for (const llvm::GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == teamSharedAddressSpace && variable.hasInitializer() &&
        !llvm::isa<llvm::UndefValue>(variable.getInitializer()))
      return errorAtUse(variable, "'" + variable.getName() +
                                      "' is in address space 3, a GPU's team-shared memory, where "
                                      "the only initializer is 'undef'");
  return Error::success();
}

} // namespace

Error completeProgram(DeviceProgram &program, const DeviceLinkOptions &options,
                      std::vector<std::string> &fortranTypes) {
  llvm::Module &module = program.module();
  bool isNvidia = module.getTargetTriple().isNVPTX();
  redirectCLibrary(module);
  checkUntestedMallocs(module);
  roundBfloatsLikeHost(module);
  expandWideConversions(module);
  declareAtomicHelpers(module);
  std::vector<std::string> imports = findImports(module);
  declareStop(module);
  if (Error error = addBitcode(program, isNvidia ? embedded(nvptxRuntime) : embedded(simtRuntime)))
    return error;
  describeStorageCalls(module);
  legalizeAtomics(module);
  keepDenormalsInAtomics(module);
  const auto problemWith = [&](const llvm::GlobalObject &object) {
    std::string problem = program.problemWith(object);
    if (problem.empty() && object.isDeclaration() && llvm::is_contained(imports, object.getName()))
      problem = describeMissing(object.getName());
    return problem;
  };
  stopInUnusableBindings(module, problemWith);
  fortranTypes = defineFortranTypes(module);
  if (Error error = program.seal())
    return error;
  if (Error error = errorsAtUses(module, problemWith))
    return error;
  if (Error error = refuseInitializedTeamMemory(module))
    return error;
  return isNvidia && redirectMathToLibdevice(module) ? addLibdevice(program, options)
                                                     : Error::success();
}

llvm::Expected<Plans> planMemory(DeviceProgram &program) {
  llvm::Module &module = program.module();
  placeThreadVariables(module);
  llvm::Expected<Plans> plans = planKernels(module);
  if (!plans)
    return plans;
  const auto takesProvisions = [](const PlannedKernel &kernel) {
    return kernel.plan.has(device::KernelPlan::TakesProvisions);
  };
  const llvm::MemoryBufferRef storage =
      module.getTargetTriple().isNVPTX() ? embedded(nvptxStorage) : embedded(simtStorage);
  if (llvm::any_of(*plans, takesProvisions))
    if (Error error = addBitcode(program, storage))
      return error;
  if (Error error = program.seal())
    return error;
  return plans;
}

} // namespace davit::gpu
