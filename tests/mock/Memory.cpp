// The driver's functions for memory. A GPU's memory is the host's, reserved but untouched until it
// is used, and every copy is done when its call returns.

#include "tests/mock/Machine.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

using namespace mock;

namespace {

bool isOnDevice(char *address, size_t size) {
  const std::lock_guard lock(machine().lock);
  auto after = machine().allocations.upper_bound(address);
  if (after == machine().allocations.begin())
    return false;
  const auto &[begin, allocation] = *--after;
  return address + size <= begin + allocation.size;
}

/// `onDevice` is the one of `to` and `from` that must lie in an allocation.
Result copy(char *to, const char *from, size_t size, char *onDevice) {
  if (size > 0 && !isOnDevice(onDevice, size))
    return InvalidValue;
  std::memmove(to, from, size);
  return Success;
}

template <typename T> Result fill(T *to, T value, size_t count) {
  if (!isOnDevice(reinterpret_cast<char *>(to), count * sizeof(T)))
    return InvalidValue;
  std::fill_n(to, count, value);
  return Success;
}

} // namespace

char *mock::allocate(Gpu &gpu, size_t size) {
  const std::lock_guard lock(machine().lock);
  if (size > gpu.freeBytes())
    return nullptr;
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return nullptr;
  gpu.allocated += size;
  machine().allocations[static_cast<char *>(memory)] = {size, &gpu};
  return static_cast<char *>(memory);
}

Result mock::release(char *address) {
  const std::lock_guard lock(machine().lock);
  const auto found = machine().allocations.extract(address);
  if (!found)
    return InvalidValue;
  found.mapped().owner->allocated -= found.mapped().size;
  munmap(address, found.mapped().size);
  record("free gpu=%d bytes=%zu", found.mapped().owner->number, found.mapped().size);
  return Success;
}

// NOLINTBEGIN(readability-identifier-naming)
DRIVER_FUNCTION cuDeviceTotalMem_v2(size_t *total, int) {
  *total = machine().memory;
  return Success;
}

DRIVER_FUNCTION cuMemGetInfo_v2(size_t *available, size_t *total) {
  if (!currentGpu())
    return InvalidContext;
  const std::lock_guard lock(machine().lock);
  *available = currentGpu()->freeBytes();
  *total = machine().memory;
  return Success;
}

DRIVER_FUNCTION cuMemAlloc_v2(char **address, size_t size) {
  if (!currentGpu() || size == 0)
    return currentGpu() ? InvalidValue : InvalidContext;
  if (!(*address = allocate(*currentGpu(), size)))
    return OutOfMemory;
  record("allocate gpu=%d bytes=%zu", currentGpu()->number, size);
  return Success;
}

DRIVER_FUNCTION cuMemAllocManaged(char **address, size_t size, unsigned) {
  return cuMemAlloc_v2(address, size);
}

DRIVER_FUNCTION cuMemAllocAsync(char **address, size_t size, void *) {
  return cuMemAlloc_v2(address, size);
}

DRIVER_FUNCTION cuMemAllocHost_v2(char **address, size_t size) {
  return cuMemAlloc_v2(address, size);
}

DRIVER_FUNCTION cuMemFree_v2(char *address) { return release(address); }
DRIVER_FUNCTION cuMemFreeAsync(char *address, void *) { return release(address); }
DRIVER_FUNCTION cuMemFreeHost(char *address) { return release(address); }

DRIVER_FUNCTION cuMemGetAllocationGranularity(size_t *granularity, const void *, int) {
  *granularity = 2 << 20;
  return Success;
}

DRIVER_FUNCTION cuMemcpyHtoD_v2(char *to, const char *from, size_t size) {
  return copy(to, from, size, to);
}

DRIVER_FUNCTION cuMemcpyDtoH_v2(char *to, char *from, size_t size) {
  return copy(to, from, size, from);
}

DRIVER_FUNCTION cuMemcpyHtoDAsync_v2(char *to, const char *from, size_t size, void *) {
  return copy(to, from, size, to);
}

DRIVER_FUNCTION cuMemcpyDtoHAsync_v2(char *to, char *from, size_t size, void *) {
  return copy(to, from, size, from);
}

DRIVER_FUNCTION cuMemcpyDtoDAsync_v2(char *to, char *from, size_t size, void *) {
  return isOnDevice(from, size) ? copy(to, from, size, to) : InvalidValue;
}

DRIVER_FUNCTION cuMemsetD8_v2(uint8_t *to, uint8_t value, size_t count) {
  return fill(to, value, count);
}

DRIVER_FUNCTION cuMemsetD8Async(uint8_t *to, uint8_t value, size_t count, void *) {
  return fill(to, value, count);
}

DRIVER_FUNCTION cuMemsetD16Async(uint16_t *to, uint16_t value, size_t count, void *) {
  return fill(to, value, count);
}

DRIVER_FUNCTION cuMemsetD32Async(uint32_t *to, uint32_t value, size_t count, void *) {
  return fill(to, value, count);
}
// NOLINTEND(readability-identifier-naming)
