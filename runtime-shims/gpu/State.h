// The state of a running team, and the waiting that all parts of the device runtime share.
//
// A team is a thread block. Only its outermost parallel region has more than one thread, and those
// are the block's first threads, so an OpenMP thread number is a hardware thread id.
#pragma once

#include "runtime-shims/gpu/Hardware.h"
#include "runtime-shims/storage/Interface.h"

namespace davit::device {

/// One thread's nesting state. Only that thread reads or writes it, so it needs no barrier.
struct Thread {
  uint16_t level;      ///< The number of parallel regions that enclose the thread.
  uint16_t regionSize; ///< The number of threads in the outermost one, or 1.
};

inline Thread &self() { return teamShared<Thread[maxBlockSize]>()[hardware::thread()]; }

/// Threads of the innermost parallel region.
inline uint32_t threadCount() { return self().level == 1 ? self().regionSize : 1; }
inline uint32_t threadNumber() { return threadCount() > 1 ? hardware::thread() : 0; }

/// Only team-level code writes this, so a barrier always separates a write from others' reads.
struct Team {
  uint32_t threadLimit;
  uint32_t requestedThreads; ///< What a `parallel` without `num_threads` asks for.
  bool hasWorkers;           ///< The kernel runs in Generic mode.
};

/// The schedule that `schedule(runtime)` stands for, as `omp_set_schedule` takes it.
struct RuntimeSchedule {
  uint32_t kind;
  int32_t chunk;
};

inline Team &team() { return teamShared<Team>(); }

/// Whether the caller is a Generic kernel's main thread, outside any parallel region.
inline bool isMainThread() {
  return self().level == 0 && team().hasWorkers && hardware::thread() >= team().threadLimit;
}

void resetDispatch();

/// Waits until another thread stores `wanted` in `word`, backing off so as not to starve it.
template <class T> void awaitValue(const T &word, T wanted) {
  constexpr uint32_t longestPause = 8192; // nanoseconds; about ten handovers of a lock
  for (uint32_t pause = 32; __atomic_load_n(&word, __ATOMIC_RELAXED) != wanted;
       pause = pause < longestPause ? 2 * pause : pause)
    hardware::awaitWrite(&word, pause);
}

inline bool tryLock(uint32_t &lock, uint32_t owner = 1) {
  uint32_t unlocked = 0;
  return __atomic_compare_exchange_n(&lock, &unlocked, owner, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

inline void acquireLock(uint32_t &lock, uint32_t owner = 1) {
  do
    awaitValue(lock, 0U);
  while (!tryLock(lock, owner));
}

inline void releaseLock(uint32_t &lock) { __atomic_store_n(&lock, 0, __ATOMIC_RELEASE); }

extern "C" {
void __kmpc_barrier(const Location *location, int32_t);
}

} // namespace davit::device
