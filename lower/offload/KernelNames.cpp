#include "lower/offload/KernelNames.h"

#include "analysis/Constructs.h"
#include "ir/Queries.h"
#include "lower/device/DeviceFormat.h"

#include <davit/Text.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>

namespace davit {

ModuleTag tagOf(const Module &module, llvm::function_ref<std::string()> salt) {
  std::string key;
  llvm::raw_string_ostream stream(key);
  for (const Op op : module.ops())
    if (isDefinition(op) && !LinkageClause(op) && !ComdatClause(op))
      stream << op.symbol().str() << '\0';
  const bool isOfContents = key.empty();
  if (isOfContents)
    print(module, stream << (salt ? salt() : ""));
  return {llvm::utohexstr(llvm::xxh3_64bits(key), /*LowerCase=*/true, 16), isOfContents};
}

llvm::MapVector<Op, std::string> nameKernels(llvm::ArrayRef<Op> constructs, const ModuleTag &tag) {
  llvm::MapVector<Op, std::string> names;
  llvm::StringMap<unsigned> counts;
  for (const Op op : llvm::make_filter_range(constructs, isAnyOf<TargetOp>)) {
    // libomptarget's messages take the function and the line from a name of this form.
    const std::string text = llvm::formatv(
        "__omp_offloading_{0}_{1}_{2}_l{3}", tag.text.substr(0, 8), tag.text.substr(8),
        format::identifierOf(op.topLevel().symbol().str()), op.location().line);
    const unsigned earlier = counts[text]++;
    names[op] = earlier ? text + "_" + std::to_string(earlier) : text;
  }
  return names;
}

llvm::StringRef withoutTag(llvm::StringRef kernelName) {
  return kernelName.substr(llvm::StringRef("__omp_offloading_01234567_01234567_").size());
}

} // namespace davit
