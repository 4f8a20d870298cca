#include "lower/link/MapRuntime.h"

#include "lower/link/HostModule.h"
#include "lower/target/DeviceFormat.h"

#include <davit/Lower.h>
#include <davit/Text.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace davit {
namespace {

alignas(4) constexpr char bitcode[] =
#include "runtime-shims/maps.inc"
    ;
constexpr char assembly[] =
#include "runtime-shims/maps-assembly.inc"
    ;
constexpr char kernelText[] =
#include "runtime-shims/MoveRuns.inc"
    ;

constexpr llvm::StringLiteral kernelLauncher = "__davit_move_runs";

/// The host's settings hold for the runtime too, and the linker would compare the two.
void adoptSettings(llvm::Module &runtime, const llvm::Module &host) {
  runtime.setTargetTriple(host.getTargetTriple());
  runtime.setDataLayout(host.getDataLayout());
  for (llvm::NamedMDNode &node : llvm::make_early_inc_range(runtime.named_metadata()))
    node.eraseFromParent();
}

/// The `cpu` device needs none, and the runtime's weak reference to the launcher stays null.
llvm::Error addKernel(llvm::Module &runtime, DeviceProgram &program) {
  if (program.device() == "cpu")
    return llvm::Error::success();
  Module source;
  LowerOptions options;
  options.offload = program.device().str();
  options.threads = 1;
  Diagnostics found = parse(source, kernelText, "MoveRuns.dvt");
  found.append(lower(source, runtime, options));
  if (found.failed())
    return llvm::createStringError(found.str());
  if (llvm::Error error = addDeviceCode(program, runtime))
    return error;
  eraseDeviceCode(runtime);
  runtime.getFunction(kernelLauncher)->setVisibility(llvm::GlobalValue::HiddenVisibility);
  // This kernel does not bind the program to the device, as one of its own would.
  runtime.getNamedValue(format::markerOf(program.device()))->eraseFromParent();
  return llvm::Error::success();
}

} // namespace

// Optimized code from the bitcode would take longer than all the rest of a small program's link.
llvm::Error addMapRuntimeToObject(llvm::Module &registration, DeviceProgram &program) {
  // LLVM gives the local labels of the module's own code the same names.
  registration.appendModuleInlineAsm(llvm::join(llvm::split(assembly, ".L"), ".Lmaps"));
  return addKernel(registration, program);
}

llvm::Expected<std::unique_ptr<llvm::Module>> loadMapRuntime(const llvm::Module &host,
                                                             DeviceProgram &program) {
  auto runtime = llvm::parseBitcodeFile({llvm::StringRef(bitcode, sizeof(bitcode) - 1), "maps"},
                                        host.getContext());
  if (!runtime)
    return runtime;
  adoptSettings(**runtime, host);
  if (llvm::Error error = addKernel(**runtime, program))
    return error;
  // A JIT would look for a definition.
  if (llvm::Function *launcher = (*runtime)->getFunction(kernelLauncher);
      launcher->isDeclaration()) {
    launcher->replaceAllUsesWith(llvm::Constant::getNullValue(launcher->getType()));
    launcher->eraseFromParent();
  }
  return runtime;
}

// Nothing can conflict: the runtime has no flags, and its names are reserved.
void linkMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime) {
  const auto hide = [](llvm::Module &linked, const llvm::StringSet<> &added) {
    llvm::internalizeModule(
        linked, [&](const llvm::GlobalValue &value) { return !added.contains(value.getName()); });
  };
  llvm::Linker::linkModules(host, std::move(runtime), llvm::Linker::None, hide);
}

} // namespace davit
