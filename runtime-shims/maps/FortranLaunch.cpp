#include "runtime-shims/maps/FortranLaunch.h"

#include "runtime-shims/FortranProvisions.h"
#include "runtime-shims/maps/Routines.h"

#include <pthread.h>

namespace davit::maps {
namespace {

using device::KernelPlan;
using fortran::Ring;

/// What this image has set up on one device. It is kept until the process ends.
struct Prepared {
  int device;
  char *onDevice;
  Inbox *inbox;
  const Prepared *next;
};

Prepared *prepare(const Device &device, char *ofDevice, const Prepared *next) {
  const fortran::Program &program = fortran::__davit_fortran_program;
  const auto typeBytes = int64_t(program.typeCount * sizeof(*program.types));
  char *onDevice = device.allocate(int64_t(sizeof(fortran::Provisions)) + typeBytes);
  char *types = onDevice + sizeof(fortran::Provisions);
  if (typeBytes > 0)
    device.write(types, reinterpret_cast<const char *>(program.types), typeBytes);

  Ring *ring = nullptr;
  if (program.functions.end)
    ring = static_cast<Ring *>(
        checked(routines().allocatePinned(sizeof(Ring), device.number()), "host", sizeof(Ring)));
  const fortran::Provisions provisions{reinterpret_cast<device::Provisions *>(ofDevice),
                                       reinterpret_cast<const void *const *>(types),
                                       {ring, 0, 0, 0}};
  device.write(onDevice, reinterpret_cast<const char *>(&provisions), sizeof(provisions));
  return create<Prepared>(device.number(), onDevice, ring ? &openInbox(*ring) : nullptr, next);
}

const Prepared &preparedFor(const Device &device, char *ofDevice) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static const Prepared *all = nullptr;
  pthread_mutex_lock(&mutex);
  const Prepared *found = all;
  while (found && found->device != device.number())
    found = found->next;
  if (!found)
    found = all = prepare(device, ofDevice, all);
  pthread_mutex_unlock(&mutex);
  return *found;
}

} // namespace

FortranLaunch::FortranLaunch(const Device &device, const KernelPlan &plan, char *ofDevice) {
  const Prepared &prepared = preparedFor(device, ofDevice);
  onDevice = prepared.onDevice;
  if (plan.callsHost())
    listening.emplace(*prepared.inbox, plan.has(KernelPlan::Prints));
}

} // namespace davit::maps
