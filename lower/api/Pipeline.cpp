#include "lower/api/Pipeline.h"

#include "analysis/Nesting.h"
#include "lower/device/Device.h"
#include "lower/prepare/FinalizeMaps.h"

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

std::unique_ptr<ModuleAnalysis> prepareForLowering(Module &module, const llvm::Module &host,
                                                   const LowerOptions &options,
                                                   Diagnostics &diagnostics) {
  const auto succeeds = [&](llvm::StringRef pass, const Diagnostics &found) {
    diagnostics.append(found);
    if (options.afterPass && !diagnostics.failed())
      options.afterPass(pass, module);
    return !diagnostics.failed();
  };
  const llvm::DataLayout &layout = host.getDataLayout();
  if (layout.getPointerSizeInBits() != 64 || layout.getAllocaAddrSpace() != 0)
    diagnostics.error({}, "the target must have 64-bit pointers, and its stack in address space 0");
  if (!parseDevice(options.offload))
    diagnostics.error(
        {}, "'" + options.offload +
                "' is no device; the choices are none, cpu, simt and sm_NN from sm_70 on");
  if (!succeeds("verify", verify(module, options.threads)) ||
      !succeeds("finalize-maps", finalizeMaps(module, options.threads)))
    return nullptr;
  auto analysis = std::make_unique<ModuleAnalysis>(module);
  diagnostics.append(checkNesting(analysis->graph()));
  return diagnostics.failed() ? nullptr : std::move(analysis);
}

} // namespace davit
