// The launch of a GPU kernel that prints, stops, or reads descriptions of Fortran's types.

#pragma once

#include "runtime-shims/maps/Device.h"
#include "runtime-shims/maps/Listener.h"

namespace davit::maps {

/// Lives for the time of the launch.
class FortranLaunch {
public:
  /// `ofDevice` is the device's address of its own provisions.
  FortranLaunch(const Device &device, const device::KernelPlan &plan, char *ofDevice);
  FortranLaunch(const FortranLaunch &) = delete;
  ~FortranLaunch();

  /// The kernel's last argument.
  char *provisions() const { return onDevice; }

private:
  char *onDevice;
  std::optional<Listening> listening;
};

} // namespace davit::maps
