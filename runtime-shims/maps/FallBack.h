// Tells the user why a program that was built for an NVIDIA GPU does not run on one.

#pragma once

#include "runtime-shims/maps/Device.h"

namespace davit::maps {

/// Called for each construct, with the device number as it was given. If the construct wants a GPU
/// and the image has none, this warns once, or ends the program where the host may not stand in.
void reportMissingGpu(const Device &device, int64_t number);

/// Whether a construct must not even be shown to libomptarget, which on finding no device would
/// disable offloading for all images that the process loads later.
bool lacksAnyGpu();

} // namespace davit::maps
