// The driver's functions for devices and their contexts.

#include "tests/mock/Machine.h"

#include <cstdio>
#include <cstring>

using namespace mock;

namespace {

/// The thread's stack of contexts. The first entry is the one that no push has made.
thread_local Gpu *contexts[8];
thread_local int depth;

Gpu *find(int number) {
  return size_t(number) < machine().gpus.size() ? &machine().gpus[number] : nullptr;
}

/// Takes a `CUdevice_attribute`. Those that are not listed are 0.
int attributeOf(const Gpu &gpu, int attribute) {
  const std::map<int, int> values = {
      {1 /*MAX_THREADS_PER_BLOCK*/, threadsPerBlock},
      {2 /*MAX_BLOCK_DIM_X*/, threadsPerBlock},
      {5 /*MAX_GRID_DIM_X*/, INT32_MAX},
      {8 /*MAX_SHARED_MEMORY_PER_BLOCK*/, sharedBytesPerBlock},
      {10 /*WARP_SIZE*/, warpSize},
      {12 /*MAX_REGISTERS_PER_BLOCK*/, registersPerMultiprocessor},
      {16 /*MULTIPROCESSOR_COUNT*/, multiprocessors},
      {39 /*MAX_THREADS_PER_MULTIPROCESSOR*/, threadsPerMultiprocessor},
      {41 /*UNIFIED_ADDRESSING*/, 1},
      {75 /*COMPUTE_CAPABILITY_MAJOR*/, gpu.architecture / 10},
      {76 /*COMPUTE_CAPABILITY_MINOR*/, gpu.architecture % 10},
      {81 /*MAX_SHARED_MEMORY_PER_MULTIPROCESSOR*/, sharedBytesPerMultiprocessor},
      {82 /*MAX_REGISTERS_PER_MULTIPROCESSOR*/, registersPerMultiprocessor},
      {106 /*MAX_BLOCKS_PER_MULTIPROCESSOR*/, blocksPerMultiprocessor}};
  return values.contains(attribute) ? values.at(attribute) : 0;
}

} // namespace

Gpu *mock::currentGpu() {
  return contexts[depth] && contexts[depth]->users > 0 ? contexts[depth] : nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
DRIVER_FUNCTION cuInit(unsigned) {
  record("init");
  return machine().gpus.empty() ? NoDevice : injectedError("cuInit");
}

DRIVER_FUNCTION cuDriverGetVersion(int *version) {
  *version = machine().version;
  return Success;
}

DRIVER_FUNCTION cuGetErrorString(Result error, const char **text) {
  thread_local char buffer[32];
  std::snprintf(buffer, sizeof buffer, "mock error %d", error);
  *text = buffer;
  return Success;
}

DRIVER_FUNCTION cuDeviceGetCount(int *count) {
  *count = int(machine().gpus.size());
  return Success;
}

DRIVER_FUNCTION cuDeviceGet(int *device, int number) {
  *device = number;
  return find(number) ? Success : InvalidDevice;
}

DRIVER_FUNCTION cuDeviceGetName(char *name, int size, int device) {
  std::snprintf(name, size, "Mock GPU %d", device);
  return Success;
}

DRIVER_FUNCTION cuDeviceGetUuid(char (*id)[16], int device) {
  std::memset(id, device + 1, sizeof *id);
  return Success;
}

DRIVER_FUNCTION cuDeviceGetAttribute(int *value, int attribute, int device) {
  if (!find(device))
    return InvalidDevice;
  *value = attributeOf(*find(device), attribute);
  return Success;
}

DRIVER_FUNCTION cuDeviceCanAccessPeer(int *can, int, int) {
  *can = 0;
  return Success;
}

DRIVER_FUNCTION cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *isActive) {
  *flags = 0;
  *isActive = find(device)->users > 0;
  return Success;
}

DRIVER_FUNCTION cuDevicePrimaryCtxRetain(Gpu **context, int device) {
  if (const Result error = find(device) ? injectedError("cuDevicePrimaryCtxRetain") : InvalidDevice)
    return error;
  const std::lock_guard lock(machine().lock);
  *context = find(device);
  if ((*context)->users++ == 0)
    record("context gpu=%d", device);
  return Success;
}

DRIVER_FUNCTION cuDevicePrimaryCtxRelease_v2(int device) {
  const std::lock_guard lock(machine().lock);
  if (find(device)->users == 0)
    return InvalidContext;
  --find(device)->users;
  return Success;
}

DRIVER_FUNCTION cuCtxSetCurrent(Gpu *context) {
  contexts[depth] = context;
  return Success;
}

DRIVER_FUNCTION cuCtxGetCurrent(Gpu **context) {
  *context = contexts[depth];
  return Success;
}

DRIVER_FUNCTION cuCtxPushCurrent_v2(Gpu *context) {
  if (depth + 1 == std::ssize(contexts))
    return InvalidValue;
  contexts[++depth] = context;
  return Success;
}

DRIVER_FUNCTION cuCtxPopCurrent_v2(Gpu **context) {
  if (depth == 0)
    return InvalidContext;
  if (context)
    *context = contexts[depth];
  --depth;
  return Success;
}

DRIVER_FUNCTION cuCtxGetDevice(int *device) {
  if (!currentGpu())
    return InvalidContext;
  *device = currentGpu()->number;
  return Success;
}

DRIVER_FUNCTION cuCtxGetLimit(size_t *value, unsigned limit) {
  if (!currentGpu() || limit >= Gpu::LimitCount)
    return currentGpu() ? InvalidValue : InvalidContext;
  *value = currentGpu()->limits[limit];
  return Success;
}

DRIVER_FUNCTION cuCtxSetLimit(unsigned limit, size_t value) {
  constexpr size_t largestStack = 512 << 10;
  Gpu *gpu = currentGpu();
  if (!gpu)
    return InvalidContext;
  if (limit >= Gpu::LimitCount || (limit == Gpu::Stack && value > largestStack))
    return InvalidValue;
  const std::lock_guard lock(machine().lock);
  Gpu changed = *gpu;
  changed.limits[limit] = value;
  if (changed.freeBytes() == 0)
    return OutOfMemory;
  gpu->limits[limit] = value;
  constexpr const char *names[] = {"stack", "printf", "heap"};
  record("limit gpu=%d %s=%zu", gpu->number, names[limit], value);
  return Success;
}
// NOLINTEND(readability-identifier-naming)
