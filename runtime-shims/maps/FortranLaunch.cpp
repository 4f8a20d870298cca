#include "runtime-shims/maps/FortranLaunch.h"

#include "runtime-shims/FortranProvisions.h"
#include "runtime-shims/maps/Lock.h"
#include "runtime-shims/maps/Routines.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <utility>

namespace davit::maps {
namespace {

using device::KernelPlan;
using fortran::Ring;

/// What this image has set up on one device.
struct Prepared {
  int device;
  char *onDevice;
  Ring *ring;
  Inbox *inbox;
  Prepared *next;
};

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
Prepared *all = nullptr;
std::atomic<int> launches = 0;
/// The child of a `fork` cannot use its parent's GPU.
pid_t owner = 0;

/// Runs when the image is unloaded. Only at the process's end can kernels still be running.
void releaseAll() {
  if (owner != getpid())
    return;
  const Lock lock(mutex);
  if (launches == 0)
    closeInboxes();
  while (launches == 0 && all) {
    Device(nullptr, all->device).free(all->onDevice);
    if (all->ring)
      routines().freePinned(all->ring, all->device);
    destroy(std::exchange(all, all->next));
  }
}

Prepared *prepare(const Device &device, char *ofDevice, Prepared *next) {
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
  return create<Prepared>(device.number(), onDevice, ring, ring ? &openInbox(*ring) : nullptr,
                          next);
}

const Prepared &beginLaunch(const Device &device, char *ofDevice) {
  const Lock lock(mutex);
  ++launches;
  if (owner == 0) {
    owner = getpid();
    std::atexit(releaseAll);
  }
  const Prepared *found = all;
  while (found && found->device != device.number())
    found = found->next;
  if (!found)
    found = all = prepare(device, ofDevice, all);
  return *found;
}

} // namespace

FortranLaunch::FortranLaunch(const Device &device, const KernelPlan &plan, char *ofDevice) {
  const Prepared &prepared = beginLaunch(device, ofDevice);
  onDevice = prepared.onDevice;
  if (plan.callsHost())
    listening.emplace(*prepared.inbox, plan.has(KernelPlan::Prints));
}

FortranLaunch::~FortranLaunch() {
  listening.reset();
  --launches;
}

} // namespace davit::maps
