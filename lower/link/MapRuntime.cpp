#include "lower/link/MapRuntime.h"

#include "lower/link/HostModule.h"
#include "lower/target/DeviceFormat.h"

#include <davit/Lower.h>
#include <davit/Text.h>

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>

namespace davit {
namespace {

alignas(4) constexpr char bitcode[] =
#include "runtime-shims/maps.inc"
    ;
constexpr char kernelText[] =
#include "runtime-shims/MoveRuns.inc"
    ;

constexpr llvm::StringLiteral kernelLauncher = "__davit_move_runs";
constexpr llvm::StringLiteral entryPrefix = "__davit_";

/// The host's settings hold for the runtime too, and the linker would compare the two.
void adoptSettings(llvm::Module &runtime, const llvm::Module &host) {
  runtime.setTargetTriple(host.getTargetTriple());
  runtime.setDataLayout(host.getDataLayout());
  for (llvm::NamedMDNode &node : llvm::make_early_inc_range(runtime.named_metadata()))
    node.eraseFromParent();
}

llvm::Error addKernel(llvm::Module &runtime, DeviceProgram &program) {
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
  // This kernel does not bind the program to the device, as one of its own would.
  runtime.getNamedValue(format::markerOf(program.device()))->eraseFromParent();
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> loadMapRuntime(const llvm::Module &host,
                                                             DeviceProgram &program) {
  auto runtime = llvm::parseBitcodeFile({llvm::StringRef(bitcode, sizeof(bitcode) - 1), "maps"},
                                        host.getContext());
  if (!runtime)
    return runtime;
  adoptSettings(**runtime, host);
  if (program.device() == "cpu") {
    llvm::Function *launcher = (*runtime)->getFunction(kernelLauncher);
    launcher->replaceAllUsesWith(llvm::Constant::getNullValue(launcher->getType()));
    launcher->eraseFromParent();
  } else if (llvm::Error error = addKernel(**runtime, program)) {
    return error;
  }
  return runtime;
}

void addMapRuntime(llvm::Module &host, std::unique_ptr<llvm::Module> runtime,
                   MapRuntimeUsers users) {
  llvm::SmallVector<std::string> entryPoints;
  for (llvm::GlobalValue &object : runtime->global_values()) {
    if (object.isDeclaration() || object.hasLocalLinkage() || object.hasAppendingLinkage())
      continue;
    if (auto *definition = llvm::dyn_cast<llvm::GlobalObject>(&object))
      definition->setComdat(nullptr);
    if (object.getName().starts_with(entryPrefix) && object.getName() != kernelLauncher)
      entryPoints.push_back(object.getName().str());
    else
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  // Nothing can conflict: the runtime has no flags, and its names are reserved.
  llvm::Linker::linkModules(host, std::move(runtime));

  // Each shared library and each module of a JIT keeps its copy to itself.
  for (const std::string &name : entryPoints) {
    llvm::Function *function = host.getFunction(name);
    if (users == MapRuntimeUsers::Module)
      function->setLinkage(llvm::GlobalValue::InternalLinkage);
    else
      function->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
}

} // namespace davit
