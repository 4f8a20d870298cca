#include "runtime-shims/simt/DeviceMemory.h"

#include <link.h>
#include <omp-tools.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace davit::simt {
namespace {

using Ranges = std::map<uintptr_t, AddressRange>;

struct Registry {
  std::mutex mutex;
  Ranges allocations, heapBlocks;
  bool isToldOfAllocations = false;
};

Registry &registry() {
  static auto *instance = new Registry; // Never destroyed: libomptarget reports until the very end.
  return *instance;
}

void onDataOperation(ompt_scope_endpoint_t endpoint, ompt_data_t *, ompt_data_t *, ompt_id_t *,
                     ompt_target_data_op_t operation, void *source, int, void *destination, int,
                     size_t bytes, const void *) {
  std::scoped_lock lock(registry().mutex);
  AddressRange range(destination, bytes);
  if (operation == ompt_target_data_alloc && endpoint == ompt_scope_end && destination)
    registry().allocations[range.begin] = range;
  if (operation == ompt_target_data_delete && endpoint == ompt_scope_begin)
    registry().allocations.erase(reinterpret_cast<uintptr_t>(source));
}

/// Called before every launch, even one without data, so it shows that the OMPT callbacks work.
void onTargetConstruct(ompt_target_t, ompt_scope_endpoint_t, int, ompt_data_t *, ompt_data_t *,
                       ompt_data_t *, const void *) {
  std::scoped_lock lock(registry().mutex);
  registry().isToldOfAllocations = true;
}

int initializeTool(ompt_function_lookup_t lookup, int, ompt_data_t *) {
  auto setCallback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  setCallback(ompt_callback_target_data_op_emi, reinterpret_cast<ompt_callback_t>(onDataOperation));
  setCallback(ompt_callback_target_emi, reinterpret_cast<ompt_callback_t>(onTargetConstruct));
  return 1;
}

void finalizeTool(ompt_data_t *) {}

/// Widens `*range` to the whole of the loaded object, if it lies within it.
int widenToObject(dl_phdr_info *object, size_t, void *range) {
  AddressRange whole;
  whole.begin = UINTPTR_MAX;
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    const auto &segment = object->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD)
      continue;
    whole.begin = std::min(whole.begin, object->dlpi_addr + segment.p_vaddr);
    whole.end = std::max(whole.end, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  if (!whole.contains(*static_cast<AddressRange *>(range)))
    return 0;
  *static_cast<AddressRange *>(range) = whole;
  return 1;
}

std::optional<AddressRange> findIn(const Ranges &ranges, uintptr_t address) {
  std::scoped_lock lock(registry().mutex);
  auto next = ranges.upper_bound(address);
  if (next == ranges.begin() || address >= std::prev(next)->second.end)
    return std::nullopt;
  return std::prev(next)->second;
}

} // namespace

std::optional<AddressRange> findAllocation(uintptr_t address) {
  return findIn(registry().allocations, address);
}

AddressRange findImage(const void *address) {
  AddressRange range(address, 1);
  dl_iterate_phdr(widenToObject, &range);
  return range;
}

bool knowsAllocations() {
  std::scoped_lock lock(registry().mutex);
  return registry().isToldOfAllocations;
}

void addHeapBlock(AddressRange block) {
  std::scoped_lock lock(registry().mutex);
  registry().heapBlocks[block.begin] = block;
}

void removeHeapBlock(uintptr_t start) {
  std::scoped_lock lock(registry().mutex);
  registry().heapBlocks.erase(start);
}

std::optional<AddressRange> findHeapBlock(uintptr_t address) {
  return findIn(registry().heapBlocks, address);
}

} // namespace davit::simt

/// libomp looks for a tool by this name. Weak, so that a program can still bring its own.
extern "C" [[gnu::weak]] ompt_start_tool_result_t *ompt_start_tool(unsigned, const char *) {
  static ompt_start_tool_result_t tool = {
      davit::simt::initializeTool, davit::simt::finalizeTool, {}};
  return &tool;
}
