// Mutual exclusion across the whole device: critical sections, OpenMP locks, and atomic operations
// on values too wide for the hardware.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// Fits `omp_nest_lock_t`, which is as wide as a pointer.
struct NestLock {
  uint32_t owner;
  int32_t depth;
};

/// A nonzero id for the thread. It is unique for 2^22 teams, more than libomptarget launches.
uint32_t threadIdentity() { return hardware::block() * maxBlockSize + hardware::thread() + 1; }

bool owns(NestLock &lock) {
  return __atomic_load_n(&lock.owner, __ATOMIC_RELAXED) == threadIdentity();
}

// A prime, so that the elements of an array spread over all the locks.
constexpr size_t addressLockCount = 251;
uint32_t addressLocks[addressLockCount];

uint32_t &lockOf(const void *address) {
  return addressLocks[reinterpret_cast<uintptr_t>(address) % addressLockCount];
}

// The heap must know of the locks that a program can hold while it allocates.

void take(uint32_t &lock, uint32_t owner = 1) {
  acquireLock(lock, owner);
  __davit_count_lock(1);
}

bool tryToTake(uint32_t &lock, uint32_t owner = 1) {
  const bool isTaken = tryLock(lock, owner);
  if (isTaken)
    __davit_count_lock(1);
  return isTaken;
}

void give(uint32_t &lock) {
  __davit_count_lock(-1);
  releaseLock(lock);
}

} // namespace

extern "C" {

void __kmpc_critical(const Location *, int32_t, uint32_t *lock) { take(*lock); }
void __kmpc_critical_with_hint(const Location *, int32_t, uint32_t *lock, uint32_t) { take(*lock); }
void __kmpc_end_critical(const Location *, int32_t, uint32_t *lock) { give(*lock); }
void __kmpc_flush(const Location *) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

void omp_init_lock(uint32_t *lock) { *lock = 0; }
void omp_init_lock_with_hint(uint32_t *lock, uintptr_t) { *lock = 0; }
void omp_destroy_lock(uint32_t *) {}
void omp_set_lock(uint32_t *lock) { take(*lock); }
void omp_unset_lock(uint32_t *lock) { give(*lock); }
int32_t omp_test_lock(uint32_t *lock) { return tryToTake(*lock); }

void omp_init_nest_lock(NestLock *lock) { *lock = {0, 0}; }
void omp_init_nest_lock_with_hint(NestLock *lock, uintptr_t) { *lock = {0, 0}; }
void omp_destroy_nest_lock(NestLock *) {}

void omp_set_nest_lock(NestLock *lock) {
  if (!owns(*lock))
    take(lock->owner, threadIdentity());
  ++lock->depth;
}

void omp_unset_nest_lock(NestLock *lock) {
  if (--lock->depth == 0)
    give(lock->owner);
}

int32_t omp_test_nest_lock(NestLock *lock) {
  return owns(*lock) || tryToTake(lock->owner, threadIdentity()) ? ++lock->depth : 0;
}

void __davit_lock_address(const void *address) { acquireLock(lockOf(address)); }
void __davit_unlock_address(const void *address) { releaseLock(lockOf(address)); }

// libatomic's generic functions. The device link step adds the `__davit_` prefix to their calls.

void __davit___atomic_load(size_t bytes, const void *object, void *result, int32_t) {
  __davit_lock_address(object);
  __builtin_memcpy(result, object, bytes);
  __davit_unlock_address(object);
}

void __davit___atomic_store(size_t bytes, void *object, const void *value, int32_t) {
  __davit_lock_address(object);
  __builtin_memcpy(object, value, bytes);
  __davit_unlock_address(object);
}

void __davit___atomic_exchange(size_t bytes, char *object, const char *value, char *old, int32_t) {
  __davit_lock_address(object);
  for (size_t i = 0; i < bytes; ++i) {
    char next = value[i]; // `value` and `old` may be one buffer.
    old[i] = object[i];
    object[i] = next;
  }
  __davit_unlock_address(object);
}

bool __davit___atomic_compare_exchange(size_t bytes, char *object, char *expected,
                                       const char *desired, int32_t, int32_t) {
  __davit_lock_address(object);
  bool isEqual = true;
  for (size_t i = 0; i < bytes; ++i)
    isEqual &= object[i] == expected[i];
  __builtin_memcpy(isEqual ? object : expected, isEqual ? desired : object, bytes);
  __davit_unlock_address(object);
  return isEqual;
}

// For Fortran callers without an interface, which pass a lock by reference as C does.
#define DAVIT_FORTRAN_LOCK(name, Lock)                                                             \
  auto name##_(Lock *lock) { return name(lock); } // NOLINT(bugprone-macro-parentheses): a type
DAVIT_FORTRAN_LOCK(omp_init_lock, uint32_t)
DAVIT_FORTRAN_LOCK(omp_destroy_lock, uint32_t)
DAVIT_FORTRAN_LOCK(omp_set_lock, uint32_t)
DAVIT_FORTRAN_LOCK(omp_unset_lock, uint32_t)
DAVIT_FORTRAN_LOCK(omp_test_lock, uint32_t)
DAVIT_FORTRAN_LOCK(omp_init_nest_lock, NestLock)
DAVIT_FORTRAN_LOCK(omp_destroy_nest_lock, NestLock)
DAVIT_FORTRAN_LOCK(omp_set_nest_lock, NestLock)
DAVIT_FORTRAN_LOCK(omp_unset_nest_lock, NestLock)
DAVIT_FORTRAN_LOCK(omp_test_nest_lock, NestLock)

} // extern "C"
} // namespace davit::device
