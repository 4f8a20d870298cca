// Memory that other threads can reach: the team's stack, and the device's heap.
//
// The team's stack starts in team-shared memory and overflows into the heap, one block for each
// allocation. It needs no lock: only team-level code uses it, one thread at a time.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

constexpr size_t alignment = 16;
// Small enough that sixteen teams fit the shared memory of any supported multiprocessor.
constexpr size_t fastBytes = 2048;

struct alignas(alignment) HeapBlock {
  HeapBlock *below;
};

struct StackTop {
  size_t fastUsed;
  HeapBlock *heap;
};

struct alignas(alignment) FastMemory {
  char bytes[fastBytes];
};

/// The number of teams whose stacks have overflowed into the heap, and so will free memory later.
uint32_t teamsInHeap;

StackTop &top() { return teamShared<StackTop>(); }

/// If the heap is full, waits for other teams to free some. This team holds none, so no deadlock.
void *allocateFirstBlock(size_t bytes) {
  while (true) {
    bool othersHold = __atomic_load_n(&teamsInHeap, __ATOMIC_ACQUIRE) > 0;
    if (void *block = hardware::allocate(bytes)) {
      __atomic_fetch_add(&teamsInHeap, 1, __ATOMIC_RELEASE);
      return block;
    }
    if (__atomic_load_n(&teamsInHeap, __ATOMIC_ACQUIRE) > 0)
      hardware::awaitWrite(&teamsInHeap, 50000);
    else if (!othersHold)
      return nullptr;
  }
}

[[gnu::noinline]] void *pushHeapBlock(size_t bytes) {
  bytes += sizeof(HeapBlock);
  auto *block =
      static_cast<HeapBlock *>(top().heap ? hardware::allocate(bytes) : allocateFirstBlock(bytes));
  if (!block)
    hardware::fail("team-shared memory is exhausted; raise LIBOMPTARGET_HEAP_SIZE");
  block->below = top().heap;
  top().heap = block;
  return block + 1;
}

/// Frees heap blocks down to the one that holds `last`, or all of them if none does.
[[gnu::noinline]] void popHeapBlocks(const void *last) {
  for (bool done = false; !done && top().heap;) {
    HeapBlock *block = top().heap;
    done = block + 1 == last;
    top().heap = block->below;
    hardware::release(block);
  }
  if (!top().heap)
    __atomic_fetch_sub(&teamsInHeap, 1, __ATOMIC_RELEASE);
}

} // namespace

void resetTeamStack() { top() = {0, nullptr}; }

extern "C" {

void *__kmpc_alloc_shared(size_t bytes) {
  if (top().heap || bytes > fastBytes - top().fastUsed)
    return pushHeapBlock(bytes);
  char *block = teamShared<FastMemory>().bytes + top().fastUsed;
  top().fastUsed += (bytes + alignment - 1) / alignment * alignment;
  return block;
}

/// Frees `block` and all that was allocated after it.
void __kmpc_free_shared(void *block, size_t) {
  if (top().heap)
    popHeapBlocks(block);
  size_t offset = reinterpret_cast<uintptr_t>(block) -
                  reinterpret_cast<uintptr_t>(teamShared<FastMemory>().bytes);
  if (offset <= fastBytes)
    top().fastUsed = offset;
}

/// Storage for a local that workers may access: the team's stack on the main thread, else `slot`.
void *__davit_share_slot(void *slot, size_t bytes) {
  return isMainThread() ? __kmpc_alloc_shared(bytes) : slot;
}

void __davit_unshare_slot(void *storage) {
  if (isMainThread())
    __kmpc_free_shared(storage, 0);
}

/// Allocates on the heap, and stops the kernel if the heap is full.
void *__davit_allocate(size_t bytes) {
  void *block = hardware::allocate(bytes ? bytes : 1);
  if (!block)
    hardware::fail("the device's heap is exhausted; raise LIBOMPTARGET_HEAP_SIZE");
  return block;
}

bool __davit_is_stack(const void *address) { return hardware::isStack(address); }

// Every allocator uses the heap. The address to free is stored just below the aligned block.
void *omp_aligned_alloc(size_t boundary, size_t bytes, uintptr_t) {
  boundary = boundary < alignment ? alignment : boundary;
  auto *block = static_cast<char *>(bytes ? hardware::allocate(bytes + boundary) : nullptr);
  if (!block)
    return nullptr;
  char *aligned = __builtin_align_up(block + 1, boundary);
  reinterpret_cast<char **>(aligned)[-1] = block;
  return aligned;
}

void omp_free(void *block, uintptr_t) {
  if (block)
    hardware::release(static_cast<char **>(block)[-1]);
}

void *omp_alloc(size_t bytes, uintptr_t allocator) {
  return omp_aligned_alloc(alignment, bytes, allocator);
}

void *__kmpc_aligned_alloc(int32_t, size_t boundary, size_t bytes, void *) {
  void *block = omp_aligned_alloc(boundary, bytes, 0);
  if (!block && bytes)
    hardware::fail("the device's heap is exhausted; raise LIBOMPTARGET_HEAP_SIZE");
  return block;
}

void *__kmpc_alloc(int32_t thread, size_t bytes, void *allocator) {
  return __kmpc_aligned_alloc(thread, alignment, bytes, allocator);
}

void __kmpc_free(int32_t, void *block, void *) { omp_free(block, 0); }

} // extern "C"
} // namespace davit::device
