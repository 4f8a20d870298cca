// Lowers whole modules.

#include "lower/api/Pipeline.h"
#include "lower/offload/Offloading.h"
#include "lower/scalar/CallbackNote.h"
#include "lower/scalar/HostFunctions.h"

namespace davit {

Diagnostics lower(Module &module, llvm::Module &host, const LowerOptions &options) {
  Diagnostics diagnostics;
  TargetChoice target(module, host, diagnostics);
  const auto analysis = prepareForLowering(module, host, options, diagnostics);
  if (!analysis)
    return diagnostics;

  const bool hasCodeOfHost =
      module.callback(1) || !llvm::all_of(host, std::mem_fn(&llvm::Function::isDeclaration));
  ModuleLowering lowering(*analysis, host, options, allHandlers(), diagnostics);
  if (!lowering.checkSymbols())
    return diagnostics;
  lowering.symbols.requestHostDefinitions();
  if (!Offloading(lowering).finish())
    return diagnostics;
  target.keep();
  if (hasCodeOfHost && !runningCallback(host))
    protectNewFunctions(host);
  return diagnostics;
}

} // namespace davit
