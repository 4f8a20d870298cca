// Doacross loops, whose iterations wait for chosen earlier ones. Each iteration has a "done" bit on
// the heap. A team of one thread runs the iterations in order, and so never has to wait.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// libomp's `kmp_dim`. The compiler counts every loop from 0 by 1.
struct Dimension {
  int64_t first;
  int64_t last;
  int64_t step;
};

/// The header of one heap block. The extent of each loop follows it, and then the bits.
struct Progress {
  uint64_t depth;

  uint64_t *extents() { return reinterpret_cast<uint64_t *>(this + 1); }
  uint64_t *bits() { return extents() + depth; }
};

Progress *&progress() { return teamShared<Progress *>(); }

/// Finds the iteration's bit. Returns false if the iteration lies outside the loops' bounds.
bool findBit(const int64_t *iteration, uint64_t *&word, uint64_t &mask) {
  uint64_t index = 0;
  for (uint64_t i = 0; i < progress()->depth; ++i) {
    if (static_cast<uint64_t>(iteration[i]) >= progress()->extents()[i])
      return false;
    index = index * progress()->extents()[i] + iteration[i];
  }
  word = progress()->bits() + index / 64;
  mask = uint64_t{1} << index % 64;
  return true;
}

Progress *createProgress(uint64_t depth, const Dimension *dimensions) {
  uint64_t iterations = 1;
  for (uint64_t i = 0; i < depth; ++i)
    iterations *= dimensions[i].last + 1;
  uint64_t words = iterations / 64 + 1;
  auto *created = static_cast<Progress *>(__davit_allocate(8 * (1 + depth + words)));
  created->depth = depth;
  for (uint64_t i = 0; i < depth; ++i)
    created->extents()[i] = dimensions[i].last + 1;
  for (uint64_t i = 0; i < words; ++i)
    created->bits()[i] = 0;
  return created;
}

} // namespace

extern "C" {

void __kmpc_doacross_init(const Location *location, int32_t thread, int32_t depth,
                          const Dimension *dimensions) {
  if (threadCount() > 1 && threadNumber() == 0)
    progress() = createProgress(depth, dimensions);
  __kmpc_barrier(location, thread);
}

void __kmpc_doacross_wait(const Location *, int32_t, const int64_t *iteration) {
  uint64_t *word = nullptr;
  uint64_t mask = 0;
  if (threadCount() > 1 && findBit(iteration, word, mask))
    while (!(__atomic_load_n(word, __ATOMIC_ACQUIRE) & mask))
      hardware::awaitWrite(word, 32);
}

void __kmpc_doacross_post(const Location *, int32_t, const int64_t *iteration) {
  uint64_t *word = nullptr;
  uint64_t mask = 0;
  if (threadCount() > 1 && findBit(iteration, word, mask))
    __atomic_fetch_or(word, mask, __ATOMIC_RELEASE);
}

void __kmpc_doacross_fini(const Location *location, int32_t thread) {
  __kmpc_barrier(location, thread);
  if (threadCount() > 1 && threadNumber() == 0)
    __davit_free(progress());
}

} // extern "C"
} // namespace davit::device
