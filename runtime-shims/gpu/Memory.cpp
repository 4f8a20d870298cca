// OpenMP's allocators, and the questions by which generated code chooses where to put a variable.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// The address to free is stored just below the aligned block.
template <auto Allocate> void *allocateAligned(size_t boundary, size_t bytes) {
  boundary = boundary < blockAlignment ? blockAlignment : boundary;
  auto *block = static_cast<char *>(bytes ? Allocate(__builtin_elementwise_add_sat(bytes, boundary))
                                          : nullptr);
  if (!block)
    return nullptr;
  char *aligned = __builtin_align_up(block + 1, boundary);
  reinterpret_cast<char **>(aligned)[-1] = block;
  return aligned;
}

} // namespace

extern "C" {

bool __davit_is_main_thread() { return isMainThread(); }
bool __davit_is_stack(const void *address) { return hardware::isStack(address); }

// Every allocator uses the heap.
void *omp_aligned_alloc(size_t boundary, size_t bytes, uintptr_t) {
  return allocateAligned<__davit_malloc>(boundary, bytes);
}

void omp_free(void *block, uintptr_t) {
  if (block)
    __davit_free(static_cast<char **>(block)[-1]);
}

void *omp_alloc(size_t bytes, uintptr_t allocator) {
  return omp_aligned_alloc(blockAlignment, bytes, allocator);
}

void *__kmpc_aligned_alloc(int32_t, size_t boundary, size_t bytes, void *) {
  return allocateAligned<__davit_allocate>(boundary, bytes);
}

void *__kmpc_alloc(int32_t thread, size_t bytes, void *allocator) {
  return __kmpc_aligned_alloc(thread, blockAlignment, bytes, allocator);
}

void __kmpc_free(int32_t, void *block, void *) { omp_free(block, 0); }

} // extern "C"
} // namespace davit::device
