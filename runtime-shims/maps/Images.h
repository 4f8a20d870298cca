// Chooses the cubins that libomptarget gets for the machine's GPUs. libomptarget takes no PTX, so
// where the embedded cubin does not fit a GPU, the driver compiles the embedded PTX beforehand.

#pragma once

#include "runtime-shims/maps/Driver.h"
#include "runtime-shims/maps/GpuCode.h"

namespace davit::maps {

/// What the choice has come to for this program, shared library or JIT module.
struct ImageChoice {
  /// Null unless it was built for an NVIDIA GPU and offloading is enabled.
  const GpuCode *code;
  /// Whether some GPU has got a cubin.
  bool isServed;
  /// The driver's last error in compiling the PTX, and the start of its log.
  Driver::Result error;
  char log[256];
};

const ImageChoice &imageChoice();

/// Whether OMP_TARGET_OFFLOAD has this value, in any case of letters.
bool isOffloadPolicy(const char *value);

} // namespace davit::maps
