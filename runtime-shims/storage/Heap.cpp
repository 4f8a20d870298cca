// Allocating and freeing blocks of the heap. CUDA's own `malloc` would not do: its 8 MB are 31
// bytes for each thread of an H100, and it cannot make a team wait.

#include "runtime-shims/storage/Team.h"

namespace davit::device {

using namespace storage;

void *__davit_malloc(size_t bytes) {
  const uint64_t units = Heap::unitsFor(bytes);
  if (units > heap().units)
    return nullptr;
  admit(int64_t(units));
  uint64_t first = claimByProbing(units);
  if (first == noUnit) {
    awaitPrivilege();
    first = claimBySearching(units);
  }
  if (first == noUnit) {
    add(team().held, -int64_t(units));
    return nullptr;
  }
  hardware::deviceFence();
  char *header = heap().memory + first * Heap::unitBytes;
  hardware::allow(header, Heap::headerBytes + bytes);
  *reinterpret_cast<uint64_t *>(header) = units;
  return header + Heap::headerBytes;
}

void *__davit_allocate(size_t bytes) {
  void *block = __davit_malloc(bytes);
  if (!block)
    hardware::fail(
        "the device's heap is too small even for one team; raise LIBOMPTARGET_HEAP_SIZE");
  return block;
}

void *__davit_allocate_variable(size_t bytes) { return __davit_allocate(bytes); }

void __davit_free(void *block) {
  if (!block || hardware::isStack(block) || hardware::isTeamShared(block))
    return;
  char *header = static_cast<char *>(block) - Heap::headerBytes;
  const uint64_t offset =
      reinterpret_cast<uintptr_t>(header) - reinterpret_cast<uintptr_t>(heap().memory);
  const bool isOnHeap = offset / Heap::unitBytes < heap().units;
  if (isOnHeap && offset % Heap::unitBytes == unfreedOffset)
    return;
  if (!isOnHeap || offset % Heap::unitBytes != 0)
    hardware::fail("free of memory that no kernel allocated");
  const uint64_t units = *reinterpret_cast<uint64_t *>(header);
  hardware::forbid(header, units * Heap::unitBytes);
  hardware::deviceFence(); // No write to the block may arrive after its next owner's.
  releaseUnits(offset / Heap::unitBytes, units);
  add(team().held, -int64_t(units));
}

} // namespace davit::device
