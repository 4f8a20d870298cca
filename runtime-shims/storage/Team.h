// What a team keeps about its memory, and what the files of this folder share.

#pragma once

#include "runtime-shims/gpu/Hardware.h"
#include "runtime-shims/storage/Interface.h"

namespace davit::device::storage {

struct Team {
  Provisions *provisions;
  /// The heap's units that the team has allocated, less those that it has freed.
  int64_t held;
  /// The units that it may hold without asking again.
  int64_t promised;
  uint32_t isAsking;
  /// Whether it is the one team that may exceed the heap's quota.
  uint32_t isPrivileged;
  int32_t locks;
  uint32_t runningThreads;
  StackTop teamStack, primaryStack;
  void *published;
  int64_t mostStackDepth;
};

/// The start of each block that a stack takes from the heap.
struct alignas(blockAlignment) StackLink {
  void *below;
};
static_assert(sizeof(StackLink) == unfreedOffset);

inline Team &team() { return teamShared<Team>(); }
inline Heap &heap() { return team().provisions->heap; }

template <class T> T load(const T &word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }
template <class T> void store(T &word, T value) {
  __atomic_store_n(&word, value, __ATOMIC_RELAXED);
}
/// Returns the old value.
template <class T> T add(T &word, T change) {
  return __atomic_fetch_add(&word, change, __ATOMIC_RELAXED);
}
template <class T> bool replace(T &word, T old, T value) {
  return __atomic_compare_exchange_n(&word, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

// Admission.cpp

/// Counts the units as held by the team, and waits until it may hold them.
void admit(int64_t units);
/// Waits until the team may take units from any part of the heap.
void awaitPrivilege();
/// At the team's end: gives back its privilege, and what it was promised and does not hold.
void settle();

// Bitmap.cpp

constexpr uint64_t noUnit = ~uint64_t{0};
/// These mark a run of free units as used, and return its first, or `noUnit`. The first tries a few
/// places in the heap's lower half, and the second tries every place.
uint64_t claimByProbing(uint64_t units);
uint64_t claimBySearching(uint64_t units);
void releaseUnits(uint64_t first, uint64_t units);

} // namespace davit::device::storage
