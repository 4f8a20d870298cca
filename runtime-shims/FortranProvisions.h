// What the launch of a kernel provides for Fortran's runtime. Unlike the device's `Provisions`,
// this belongs to one image, since it depends on the program's types and on its copy of flang's
// runtime.

#pragma once

#include "runtime-shims/FortranOutput.h"
#include "runtime-shims/Plan.h"

namespace davit::fortran {

/// In device memory. A kernel whose plan `usesFortran` gets this in place of the device's
/// provisions.
struct Provisions {
  device::Provisions *ofDevice;
  /// The addresses of the host's descriptions of types, in the order of the device's.
  const void *const *hostTypes;
  Channel channel;
};

/// The symbol of the `Program`, which the device link step defines on the host.
constexpr char programSymbol[] = "__davit_fortran_program";

struct Program {
  /// All null unless a kernel prints or stops.
  HostFunctions functions;
  uint64_t typeCount;
  const void *const *types;
};

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
extern const Program __davit_fortran_program;

// On the device. A kernel's plan is read from its calls of these three.
Channel *__davit_output_channel();
Channel *__davit_stop_channel();
const void *const *__davit_host_types();

/// Comes first in a kernel that calls one of those. Returns the device's provisions.
device::Provisions *__davit_open_fortran(Provisions *provisions);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace davit::fortran
