#include "lower/link/MapRuntime.h"

#include "lower/device/DeviceFormat.h"
#include "lower/link/HostModule.h"

#include <davit/Lower.h>
#include <davit/Text.h>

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

/// Gives the runtime the host's target, and drops its module flags, which could clash in the link.
void adoptSettings(llvm::Module &runtime, const llvm::Module &host) {
  runtime.setTargetTriple(host.getTargetTriple());
  runtime.setDataLayout(host.getDataLayout());
  for (llvm::NamedMDNode &node : llvm::make_early_inc_range(runtime.named_metadata()))
    node.eraseFromParent();
}

/// Adds the kernel of MoveRuns.dvt. On `cpu` none is needed, and its weak launcher stays null.
llvm::Error addKernel(llvm::Module &runtime, DeviceProgram &program) {
  if (program.device() == "cpu")
    return llvm::Error::success();
  Module source;
  Diagnostics found = parse(source, kernelText, "MoveRuns.dvt");
  found.append(lower(source, runtime, {.offload = program.device().str()}));
  if (found.failed())
    return llvm::createStringError(found.str());
  if (llvm::Error error = addDeviceCode(program, runtime))
    return error;
  eraseDeviceCode(runtime);
  runtime.getFunction(kernelLauncher)->setVisibility(llvm::GlobalValue::HiddenVisibility);
  // Drop the device marker: only the program's own kernels should tie it to a device.
  runtime.getNamedValue(format::markerOf(program.device()))->eraseFromParent();
  return llvm::Error::success();
}

} // namespace

// Uses prebuilt assembly: compiling the bitcode would take longer than the rest of a small link.
llvm::Error addMapRuntimeToObject(llvm::Module &registration, DeviceProgram &program) {
  // Rename the local labels, which would clash with those that LLVM emits for the module's code.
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
  // Replace an undefined weak launcher by null, or a JIT would search for its definition.
  if (llvm::Function *launcher = (*runtime)->getFunction(kernelLauncher);
      launcher->isDeclaration()) {
    launcher->replaceAllUsesWith(llvm::Constant::getNullValue(launcher->getType()));
    launcher->eraseFromParent();
  }
  return runtime;
}

// The link cannot fail: the runtime has no module flags, and all its names are reserved.
void linkMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime) {
  const auto hide = [](llvm::Module &linked, const llvm::StringSet<> &added) {
    llvm::internalizeModule(
        linked, [&](const llvm::GlobalValue &value) { return !added.contains(value.getName()); });
  };
  llvm::Linker::linkModules(host, std::move(runtime), llvm::Linker::None, hide);
}

} // namespace davit
