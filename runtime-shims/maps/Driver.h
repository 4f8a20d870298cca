// The CUDA driver, for what libomptarget does not offer. It is found with `dlopen`, so that a
// program also starts on a machine that has none.

#pragma once

#include <cstddef>
#include <cstdint>

namespace davit::maps {

struct Driver {
  /// The driver's `CUresult`.
  enum Result : int { Success = 0, StubLibrary = 34, NoDevice = 100 }; // NOLINT(*-enum-size)
  /// The driver's `CUdevice_attribute`.
  enum Attribute : int { CapabilityMajor = 75, CapabilityMinor = 76 }; // NOLINT(*-enum-size)
  /// The driver's `CUlimit`.
  enum Limit : int { StackSize = 0 }; // NOLINT(*-enum-size)
  /// The driver's `CUdevice`. It is not OpenMP's device number.
  using Gpu = int;
  struct Context;
  struct Link;

  /// What the name `libcuda.so`, the only one that libomptarget tries, leads to.
  enum class PlainName : uint8_t { Driver, Nothing, Stub } plainName;
  /// The file of the library whose functions these are. Null if there is none.
  const char *path;
  /// 12040 for the driver of CUDA 12.4.
  int version;
  /// Whether the library has all functions that libomptarget and this runtime need.
  bool isComplete;
  /// What `cuInit` has answered, if the library is complete.
  Result status;

  /// The functions below may be called only if this holds.
  bool works() const { return isComplete && status == Success; }
  /// The driver's words for an error.
  const char *describe(Result error) const;
  /// 90 for sm_90.
  int architectureOf(Gpu gpu) const;
  template <typename Visit> void forEachGpu(const Visit &visit) const {
    int count = 0;
    gpuCount(&count);
    for (int index = 0; index < count; ++index)
      if (Gpu gpu = 0; gpuAt(&gpu, index) == Success)
        visit(gpu);
  }

  Result (*errorString)(Result error, const char **text);
  Result (*gpuCount)(int *count);
  Result (*gpuAt)(Gpu *gpu, int index);
  Result (*attribute)(int *value, Attribute which, Gpu gpu);
  Result (*retainContext)(Context **context, Gpu gpu);
  Result (*releaseContext)(Gpu gpu);
  Result (*getContext)(Context **context);
  Result (*setContext)(Context *context);
  Result (*pushContext)(Context *context);
  Result (*popContext)(Context **context);
  Result (*memoryInfo)(size_t *free, size_t *total);
  Result (*limit)(size_t *value, Limit which);
  Result (*setLimit)(Limit which, size_t value);
  Result (*createLink)(unsigned optionCount, int *options, void **values, Link **link);
  Result (*addToLink)(Link *link, int kind, const void *data, size_t size, const char *name,
                      unsigned optionCount, int *options, void **values);
  Result (*completeLink)(Link *link, const char **cubin, size_t *size);
  Result (*destroyLink)(Link *link);
};

/// Loads and starts the driver on the first call.
const Driver &driver();

/// Makes a GPU's primary context, which libomptarget uses too, current in this thread for a while.
class CurrentContext {
public:
  explicit CurrentContext(Driver::Gpu gpu);
  CurrentContext(const CurrentContext &) = delete;
  CurrentContext &operator=(const CurrentContext &) = delete;
  ~CurrentContext();

  Driver::Result status() const { return result; }

private:
  Driver::Gpu gpu;
  Driver::Result result;
};

} // namespace davit::maps
