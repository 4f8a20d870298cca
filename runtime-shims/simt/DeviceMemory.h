// The emulated GPU's global memory: what libomptarget has allocated on it, and the blocks
// that kernels have allocated on the heap.
//
// libomptarget's host plugin takes device memory from malloc, so only its OMPT callbacks reveal
// which memory is the device's. All functions here are thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace davit::simt {

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  AddressRange() = default;
  AddressRange(const void *start, size_t bytes)
      : begin(reinterpret_cast<uintptr_t>(start)), end(begin + bytes) {}

  bool contains(const AddressRange &other) const {
    return begin <= other.begin && other.begin <= other.end && other.end <= end;
  }
};

/// The device allocation in which `address` lies.
std::optional<AddressRange> findAllocation(uintptr_t address);
/// The code and variables of the loaded image in which `address` lies.
AddressRange findImage(const void *address);
/// False if libomptarget reports nothing, as under OMP_TOOL=disabled or beside another tool.
bool knowsAllocations();

void addHeapBlock(AddressRange block);
void removeHeapBlock(uintptr_t start);
std::optional<AddressRange> findHeapBlock(uintptr_t address);

} // namespace davit::simt
