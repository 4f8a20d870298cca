// Lowers whole modules.

#include "analysis/Nesting.h"
#include "lower/ModuleLowering.h"
#include "lower/api/Pipeline.h"
#include "lower/openmp/Platform.h"
#include "lower/prepare/FinalizeMaps.h"
#include "lower/target/Offloading.h"

#include <davit/Verify.h>

#include <llvm/Support/Error.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace davit {

TargetChoice::TargetChoice(const Module &module, llvm::Module &host, Diagnostics &diagnostics)
    : chosenFor(&host), hadTriple(!host.getTargetTriple().empty()),
      hadLayout(!host.getDataLayout().isDefault()) {
  const std::optional<Attribute> triple = module.attributes().find("triple");
  const std::optional<Attribute> layout = module.attributes().find("data_layout");
  if (!hadTriple)
    host.setTargetTriple(
        llvm::Triple(triple ? triple->text.str().str() : llvm::sys::getProcessTriple()));
  if (hadLayout)
    return;
  const llvm::Triple &target = host.getTargetTriple();
  const bool layoutApplies = layout && (!triple || triple->text.str() == target.str());
  if (llvm::Expected<llvm::DataLayout> parsed = llvm::DataLayout::parse(
          layoutApplies ? layout->text.str().str() : target.computeDataLayout()))
    host.setDataLayout(*parsed);
  else
    diagnostics.error({}, "the module's data layout is malformed: " + toString(parsed.takeError()));
}

TargetChoice::~TargetChoice() {
  if (chosenFor && !hadTriple)
    chosenFor->setTargetTriple({});
  if (chosenFor && !hadLayout)
    chosenFor->setDataLayout("");
}

Diagnostics prepareForLowering(Module &module, const llvm::Module &host,
                               const LowerOptions &options) {
  Diagnostics diagnostics = verify(module, options.threads);
  if (!diagnostics.failed())
    diagnostics.append(checkNesting(module));
  const llvm::DataLayout &layout = host.getDataLayout();
  if (layout.getPointerSizeInBits() != 64 || layout.getAllocaAddrSpace() != 0)
    diagnostics.error({}, "the target must have 64-bit pointers, and its stack in address space 0");
  if (!parseDevice(options.offload))
    diagnostics.error(
        {}, "'" + options.offload +
                "' is no device; the choices are none, cpu, simt and sm_NN from sm_70 on");
  if (diagnostics.failed())
    return diagnostics;
  if (options.afterPass)
    options.afterPass("verify", module);

  diagnostics.append(finalizeMaps(module, options.threads));
  if (options.afterPass && !diagnostics.failed())
    options.afterPass("finalize-maps", module);
  return diagnostics;
}

Diagnostics lower(Module &module, llvm::Module &host, const LowerOptions &options) {
  Diagnostics diagnostics;
  TargetChoice target(module, host, diagnostics);
  diagnostics.append(prepareForLowering(module, host, options));
  if (diagnostics.failed())
    return diagnostics;

  Platform libomp;
  ModuleLowering lowering(module, host, options, libomp, diagnostics);
  lowering.checkSymbols();
  if (diagnostics.failed()) {
    lowering.finish();
    return diagnostics;
  }
  lowering.requestHostDefinitions();
  if (Offloading(lowering).finish())
    target.keep();
  return diagnostics;
}

} // namespace davit
