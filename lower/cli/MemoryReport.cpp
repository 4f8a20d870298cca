#include "lower/cli/MemoryReport.h"

#include "lower/offload/KernelNames.h"

#include <llvm/ADT/StringExtras.h>

namespace davit::cli {

using device::KernelPlan;

MemoryReports::MemoryReports(llvm::Expected<llvm::StringMap<MemoryUse>> found) {
  if (!found) {
    problem = llvm::json::fixUTF8(llvm::StringRef(toString(found.takeError())).split('\n').first);
    return;
  }
  // Lowering may give the module another tag than it had when the kernels were named.
  for (const auto &[kernel, use] : *found)
    uses[withoutTag(kernel)] = use;
}

std::string MemoryReports::describe(llvm::StringRef kernel) const {
  const auto found = uses.find(withoutTag(kernel));
  if (found == uses.end())
    return "not known (" + problem + ")";
  const auto &[plan, sharedBytes, isPartial] = found->second;
  llvm::SmallVector<std::string> parts;
  const auto add = [&](uint64_t bytes, llvm::StringRef what) {
    if (bytes)
      parts.push_back(
          (llvm::Twine(bytes) + (bytes == 1 ? " byte of " : " bytes of ") + what).str());
  };
  add(std::max(plan.frameBytes, plan.stackBytes), "stack for each thread");
  add(plan.heapForThread, "heap for each thread");
  add(sharedBytes, "shared memory for each team");
  add(plan.heapForTeam, "heap for each team");
  if (plan.has(KernelPlan::SizedAtRunTime))
    parts.push_back("heap by sizes that the run decides");
  if (isPartial)
    parts.push_back("whatever its callees in other files need");
  return parts.empty() ? "registers only" : llvm::join(parts, ", ");
}

llvm::json::Object MemoryReports::toJson(llvm::StringRef kernel) const {
  llvm::json::Object object{{"description", describe(kernel)}};
  if (const auto found = uses.find(withoutTag(kernel)); found != uses.end()) {
    const KernelPlan &plan = found->second.plan;
    object["stack"] = std::max(plan.frameBytes, plan.stackBytes);
    object["shared"] = found->second.sharedBytes;
    object["heapForThread"] = plan.heapForThread;
    object["heapForTeam"] = plan.heapForTeam;
    object["sizedAtRunTime"] = plan.has(KernelPlan::SizedAtRunTime);
  }
  return object;
}

} // namespace davit::cli
