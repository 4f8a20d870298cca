// The order in which the mends run.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {

bool mendRefusedSource(Prescanned &source, StringRef refusal) {
  mendCommonBlocks(source);
  renameReductions(source);
  associateUpdatedItems(source);
  mapRecordsFirst(source, refusal);
  hideOtherClauses(source, refusal);
  return prepareTargetPrivates(source);
}

void mendAcceptedSource(const Hlfir &hlfir, LazySource source) {
  if (mayListCommonBlocks(hlfir))
    mendCommonBlocks(source());
  if (declaresReductions(hlfir))
    renameReductions(source());
}

void mendHlfir(std::optional<Hlfir> &hlfir, std::string &mended, LazySource source, bool isForGpu,
               Diagnostics &diagnostics) {
  // The text is read again after each mend that edits it, so that later mends see the new code.
  const auto apply = [&](llvm::function_ref<void(Hlfir &)> mend) {
    mend(*hlfir);
    if (!hlfir->isEdited())
      return;
    mended = hlfir->edited();
    const unsigned newValueCount = hlfir->newValueCount;
    hlfir.emplace(mended, newValueCount);
  };
  refuseAllMemory(*hlfir, diagnostics);
  if (isForGpu)
    refuseOnGpu(*hlfir, diagnostics);
  apply([&](Hlfir &text) { chooseReductions(text, diagnostics); });
  apply(mendWorkshare);
  apply(mendEquivalences);
  apply(keepDynamicTypeOfPrivates);
  apply([&](Hlfir &text) { privatizeInTasks(text, source); });
  apply(mendPrivateRecords);
  apply(mendAbsentInIntrinsics);
  apply(mendAbsentArguments);
  apply(mendAssociations);
  apply([&](Hlfir &text) { mendDeferredPrivates(text, diagnostics); });
  apply(addMappersToUpdates);
  apply([&](Hlfir &text) { mapAllocatableComponents(text, isForGpu); });
  apply([&](Hlfir &text) { moveOnlyComponents(text, source); });
  apply(mapDynamicTypes);
}

} // namespace davit::hlfir
