#include "runtime-shims/maps/Provider.h"

#include "runtime-shims/simt/Interface.h"

#include <bit>

namespace davit::maps {
namespace {

using device::Heap;
using device::KernelPlan;

// An ample heap is this part of a GPU's memory: 2.5 GB of an H100's.
constexpr uint64_t ampleDivisor = 32;
// Teams share three quarters of the heap's lower half (see storage/Admission.cpp).
uint64_t quotaOf(uint64_t size) { return size / 8 * 3; }

uint64_t product(uint64_t a, uint64_t b) {
  uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? UINT64_MAX : result;
}

uint64_t setting(const char *name) {
  const char *text = std::getenv(name);
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

} // namespace

void Provider::selectContext(const Device &device) {
  Driver::Context *known = context;
  if (known) {
    driver().setContext(known);
  } else if (driver().works()) {
    char *byte = device.allocate(1);
    device.write(byte, "", 1);
    driver().getContext(&known);
    device.free(byte);
    context = known;
  }
}

Provider::Memory Provider::memoryOf(const KernelPlan &plan) {
  if (plan.has(KernelPlan::Emulated))
    return {device::emulated::memoryBytes, device::emulated::memoryBytes};
  Memory memory{};
  driver().memoryInfo(&memory.free, &memory.total);
  return memory;
}

uint64_t Provider::heapWantedBy(const Kernel &kernel) const {
  const KernelPlan &plan = *kernel.plan();
  const bool isOpen = plan.has(KernelPlan::SizedAtRunTime);
  if (!isOpen && plan.heapForThread == 0 && plan.heapForTeam == 0)
    return 0;
  const uint64_t threads = kernel.threads > 0
                               ? std::min(kernel.threads + device::warpSize, device::maxBlockSize)
                               : plan.threads;
  // At least the sum of the two, without an overflow.
  const uint64_t forOne =
      product(2, std::max(product(plan.heapForThread, threads), plan.heapForTeam));
  // A team that runs alone has half of the heap. For many teams, the quota must hold them all.
  const uint64_t forAll = product(product(forOne, 4), kernel.teams > 0 ? kernel.teams : INT32_MAX);
  const uint64_t forTeams = isOpen ? ampleHeap : std::min(forAll, ampleHeap);
  return std::max({product(forOne, 2), forTeams, leastHeap});
}

bool Provider::meets(const Kernel &kernel) const {
  return onDevice && heapWantedBy(kernel) <= askedHeap && kernel.plan()->stackBytes <= askedStack;
}

char *Provider::acquire(const Device &device, const Kernel &kernel) {
  pthread_rwlock_rdlock(&lock);
  // Between the two locks, another launch may free the heap that this one has made.
  for (bool isReady = meets(kernel); !isReady;) {
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_wrlock(&lock);
    grow(device, kernel);
    const uint64_t granted = askedHeap;
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_rdlock(&lock);
    isReady = askedHeap >= granted;
  }
  return onDevice;
}

void Provider::release(const Device &device) {
  const bool shrinks = isOversized();
  pthread_rwlock_unlock(&lock);
  if (!shrinks || pthread_rwlock_trywrlock(&lock) != 0)
    return;
  char *bytes = reinterpret_cast<char *>(&provisions);
  device.read(bytes, onDevice, sizeof(provisions));
  if (isOversized() && provisions.heap.promised == 0) {
    freeHeap(device);
    provisions.heap = {};
    askedHeap = 0;
    device.write(onDevice, bytes, sizeof(provisions));
  }
  pthread_rwlock_unlock(&lock);
}

void Provider::freeHeap(const Device &device) {
  if (provisions.heap.bitmap)
    device.free(reinterpret_cast<char *>(provisions.heap.bitmap));
}

void Provider::grow(const Device &device, const Kernel &kernel) {
  const KernelPlan &plan = *kernel.plan();
  char *bytes = reinterpret_cast<char *>(&provisions);
  if (onDevice) {
    device.read(bytes, onDevice, sizeof(provisions));
  } else {
    onDevice = device.allocate(sizeof(provisions));
    device.write(onDevice, bytes, sizeof(provisions));
    ampleHeap = memoryOf(plan).total / ampleDivisor;
    leastHeap = setting("LIBOMPTARGET_HEAP_SIZE");
  }
  if (plan.stackBytes > askedStack)
    raiseStack(plan);
  // While earlier kernels have left blocks on the heap, it stays, and the next launch asks again.
  const uint64_t wanted = heapWantedBy(kernel);
  if (wanted > askedHeap && provisions.heap.promised == 0) {
    askedHeap = wanted < ampleHeap ? std::min(std::bit_ceil(wanted), ampleHeap) : wanted;
    replaceHeap(device, plan);
  }
  device.write(onDevice, bytes, sizeof(provisions));
}

void Provider::replaceHeap(const Device &device, const KernelPlan &plan) {
  Heap &heap = provisions.heap;
  freeHeap(device);
  // Leave the program half of what is free, unless the user has asked for more or the heap had it.
  const uint64_t size = std::max(std::min(askedHeap, memoryOf(plan).free / 2), leastHeap);
  constexpr uint64_t unitsInLine = 8 * Heap::unitBytes; // The bitmap keeps the units aligned.
  const uint64_t units =
      std::max((size / Heap::unitBytes / unitsInLine + 1) * unitsInLine, heap.units);
  const auto bitmapBytes = int64_t(units / 8);

  char *memory = device.allocate(bitmapBytes + int64_t(units * Heap::unitBytes));
  char *zeros = checked(static_cast<char *>(std::calloc(bitmapBytes, 1)), "host", bitmapBytes);
  device.write(memory, zeros, bitmapBytes);
  std::free(zeros);
  heap = {reinterpret_cast<uint64_t *>(memory), memory + bitmapBytes, units, quotaOf(units), 0, 0};
  // The emulator's few teams get no more than their share of a full GPU's heap.
  if (plan.has(KernelPlan::Emulated))
    heap.quota = std::min(heap.quota, quotaOf(std::max(ampleHeap, size) / Heap::unitBytes) *
                                          device::emulated::residentTeams /
                                          device::emulated::teamsOnHardware);
}

void Provider::raiseStack(const KernelPlan &plan) {
  askedStack = plan.stackBytes;
  if (plan.has(KernelPlan::Emulated)) {
    provisions.stackBytes =
        std::min(std::max(askedStack, setting("LIBOMPTARGET_STACK_SIZE")), device::mostStackBytes);
    return;
  }
  // A GPU that is short of memory gets a smaller stack, on which recursion stops sooner.
  driver().limit(&provisions.stackBytes, Driver::StackSize);
  for (uint64_t bytes = askedStack; bytes > provisions.stackBytes; bytes /= 2)
    if (driver().setLimit(Driver::StackSize, bytes) == Driver::Success)
      provisions.stackBytes = bytes;
}

} // namespace davit::maps
