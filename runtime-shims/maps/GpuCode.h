// What the device link step tells the map runtime about an image for an NVIDIA GPU.

#pragma once

#include <cstdint>

namespace davit::maps {

/// Without a device the host's number is 0, which is also the first GPU's. A program can mean the
/// host by it only if it has asked the runtime for that number.
enum class HostNumber : int32_t { // NOLINT(performance-enum-size)
  Unknown,
  /// The program calls `omp_get_initial_device` or `omp_get_num_devices`.
  InClauses,
  /// It calls `omp_get_initial_device` and `omp_set_default_device`.
  AlsoAsDefault,
};

struct GpuCode {
  /// As in `--offload=`.
  const char *target;
  /// What the cubin was assembled from.
  const char *ptx;
  /// The oldest driver that loads the cubin: 13000 for that of CUDA 13.0.
  int32_t driverVersion;
  HostNumber hostNumber;
};

/// libomptarget's `__tgt_bin_desc`.
struct ImageList;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
/// Before `list` is registered: replaces its one cubin by those that fit the machine's GPUs.
void __davit_choose_images(ImageList *list, const GpuCode *code);
/// After it is unregistered: frees them.
void __davit_release_images();
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace davit::maps
