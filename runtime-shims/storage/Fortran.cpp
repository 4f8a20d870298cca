// Hands what the launch provides for Fortran's runtime to the parts that need it.

#include "runtime-shims/FortranProvisions.h"

namespace davit::fortran {
namespace {

/// Every launch of this image on this device passes the same address, so all threads store one
/// value.
Provisions *provided;

} // namespace

// On `simt` this runs before the emulator starts.
[[clang::disable_sanitizer_instrumentation]] device::Provisions *
__davit_open_fortran(Provisions *provisions) {
  if (provided != provisions)
    provided = provisions;
  return provisions->ofDevice;
}

Channel *__davit_output_channel() { return &provided->channel; }
Channel *__davit_stop_channel() { return &provided->channel; }
const void *const *__davit_host_types() { return provided->hostTypes; }

} // namespace davit::fortran
