// The driver's functions for modules and their kernels. A module's variables get their initial
// bytes. A launch is checked and recorded, and runs nothing.

#include "tests/mock/Cubin.h"

#include <algorithm>
#include <memory>

using namespace mock;

namespace {

struct Module {
  Cubin cubin;
  std::map<std::string, char *> addresses;
};

/// A warp gets its registers in units of 8 for each thread.
int threadsWithRegisters(const Kernel &kernel) {
  const int each = std::max((kernel.registers + 7) / 8 * 8, 8);
  return registersPerMultiprocessor / each / warpSize * warpSize;
}

int threadLimit(const Kernel &kernel) {
  return std::min(kernel.maxThreads, threadsWithRegisters(kernel));
}

Result parameterInfo(const Kernel *kernel, size_t index, size_t *offset, size_t *size) {
  if (index >= kernel->parameters.size())
    return InvalidValue;
  *offset = kernel->parameters[index].offset;
  *size = kernel->parameters[index].size;
  return Success;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
DRIVER_FUNCTION cuModuleLoadDataEx(Module **loaded, const char *image, unsigned, int *, void **) {
  Gpu *gpu = currentGpu();
  if (!gpu)
    return InvalidContext;
  const std::optional<Cubin> cubin = readCubin(image);
  if (!cubin || cubin->release > machine().version / 1000)
    return InvalidImage;
  if (cubin->architecture / 10 != gpu->architecture / 10 || cubin->architecture > gpu->architecture)
    return NoBinaryForGpu;
  auto module = std::make_unique<Module>(Module{*cubin, {}});
  for (const auto &[name, variable] : cubin->variables) {
    if (!(module->addresses[name] = allocate(*gpu, variable.size)))
      return OutOfMemory;
    std::ranges::copy(variable.initializer, module->addresses[name]);
  }
  record("load gpu=%d architecture=sm_%d", gpu->number, cubin->architecture);
  *loaded = module.release();
  return Success;
}

DRIVER_FUNCTION cuModuleUnload(Module *module) {
  for (const auto &[name, address] : module->addresses)
    release(address);
  delete module;
  return Success;
}

DRIVER_FUNCTION cuModuleGetGlobal_v2(char **address, size_t *size, Module *module,
                                     const char *name) {
  if (!module->addresses.contains(name))
    return NotFound;
  *address = module->addresses.at(name);
  *size = module->cubin.variables.at(name).size;
  return Success;
}

DRIVER_FUNCTION cuModuleGetFunction(const Kernel **kernel, Module *module, const char *name) {
  if (!module->cubin.kernels.contains(name))
    return NotFound;
  *kernel = &module->cubin.kernels.at(name);
  return Success;
}

DRIVER_FUNCTION cuFuncGetAttribute(int *value, unsigned attribute, const Kernel *kernel) {
  // In the order of `CUfunction_attribute`.
  const int values[] = {threadLimit(*kernel), kernel->sharedBytes, /*constant bytes*/ 0,
                        kernel->stackBytes, kernel->registers};
  *value = attribute < std::size(values) ? values[attribute] : 0;
  return Success;
}

// The driver of CUDA 12.4 was the first with this function. `dlsym` returns what the resolver does.
extern "C" decltype(&parameterInfo) resolveParameterInfo() {
  return machine().version >= 12040 ? parameterInfo : nullptr;
}
DRIVER_FUNCTION cuFuncGetParamInfo(const Kernel *, size_t, size_t *, size_t *)
    __attribute__((ifunc("resolveParameterInfo")));

DRIVER_FUNCTION cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const Kernel *kernel,
                                                            int threads, size_t sharedBytes) {
  const int rounded = (threads + warpSize - 1) / warpSize * warpSize;
  *blocks = std::min(
      {blocksPerMultiprocessor, threadsPerMultiprocessor / rounded,
       threadsWithRegisters(*kernel) / rounded,
       sharedBytesPerMultiprocessor / std::max(kernel->sharedBytes + int(sharedBytes), 1)});
  return Success;
}

DRIVER_FUNCTION cuLaunchKernel(const Kernel *kernel, unsigned gridX, unsigned gridY, unsigned gridZ,
                               unsigned blockX, unsigned blockY, unsigned blockZ,
                               unsigned sharedBytes, void *, void **, void **) {
  const Gpu *gpu = currentGpu();
  if (!gpu)
    return InvalidContext;
  const unsigned teams = gridX * gridY * gridZ, threads = blockX * blockY * blockZ;
  if (teams == 0 || threads == 0)
    return InvalidValue;
  if (int(threads) > threadLimit(*kernel))
    return OutOfResources;
  record("launch gpu=%d kernel=%s teams=%u threads=%u shared=%u registers=%d stack=%zu",
         gpu->number, kernel->name.c_str(), teams, threads, kernel->sharedBytes + sharedBytes,
         kernel->registers, std::max(gpu->limits[Gpu::Stack], size_t(kernel->stackBytes)));
  return injectedError("cuLaunchKernel");
}
// NOLINTEND(readability-identifier-naming)
