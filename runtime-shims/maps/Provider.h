// Gives the kernels of one GPU the heap and the stack that their plans ask for. Both are kept, so
// that most launches find them ready.

#pragma once

#include "runtime-shims/Plan.h"
#include "runtime-shims/maps/Device.h"
#include "runtime-shims/maps/Driver.h"

#include <pthread.h>

#include <atomic>

namespace davit::maps {

class Provider {
public:
  /// Makes the CUDA context of the GPU current in this thread. libomptarget does so for a transfer,
  /// but not for a launch.
  void selectContext(const Device &device);
  /// Returns the device's address of provisions that meet the kernel's plan. They stay as they are
  /// until the matching `release`.
  char *acquire(const Device &device, const Kernel &kernel);
  /// The last kernel to end frees a heap of more than the usual size, which the program may need.
  void release(const Device &device);

private:
  struct Memory {
    uint64_t free, total;
  };
  static Memory memoryOf(const device::KernelPlan &plan);

  bool meets(const Kernel &kernel) const;
  uint64_t heapWantedBy(const Kernel &kernel) const;
  bool isOversized() const { return askedHeap > std::max(ampleHeap, leastHeap); }
  void grow(const Device &device, const Kernel &kernel);
  void replaceHeap(const Device &device, const device::KernelPlan &plan);
  void freeHeap(const Device &device);
  void raiseStack(const device::KernelPlan &plan);

  std::atomic<Driver::Context *> context = nullptr;
  /// Running kernels share it.
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  device::Provisions provisions{};
  char *onDevice = nullptr;
  /// The heap for sizes that are not known before a kernel runs, and the least that the user wants.
  uint64_t ampleHeap = 0, leastHeap = 0;
  /// The most that has been asked for. The device may have had less to give.
  uint64_t askedHeap = 0, askedStack = 0;
};

} // namespace davit::maps
