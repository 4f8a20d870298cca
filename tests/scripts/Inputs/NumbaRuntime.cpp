// Stands for Numba's runtime, and calls `run` with an array. It prints the result, the array and
// the number of arrays that were never freed. The executable exports none of this, as under Numba's
// JIT.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

enum { Length = 6 };

struct Block {
  std::atomic_long references;
  long data[Length];
};

static std::atomic_long live;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
// Stands for the variables of Python's that Numba's code reads.
long PyExc_MemoryError = 1;

Block *NRT_allocate(const long *from) {
  auto *block = static_cast<Block *>(malloc(sizeof(Block)));
  block->references = 1;
  memcpy(block->data, from, sizeof block->data);
  ++live;
  return block;
}

void NRT_incref(Block *block) {
  if (block && block->references++ <= 0)
    abort();
}

// A dead block is spoilt and stays allocated, so that any later use shows.
void NRT_decref(Block *block) {
  long before = block ? block->references-- : 2;
  if (before <= 0)
    abort();
  if (before == 1) {
    memset(block->data, 0x7F, sizeof block->data);
    --live;
  }
}

long run(Block *block, long *data);
__attribute__((weak)) void start();
}
// NOLINTEND(readability-identifier-naming)

int main() {
  if (start)
    start();
  const long numbers[Length] = {1, 2, 3, 4, 5, 6};
  Block *block = NRT_allocate(numbers);
  printf("%ld:", run(block, block->data));
  for (int index = 0; index < Length; ++index)
    printf(" %ld", block->data[index]);
  NRT_decref(block);
  printf(", %ld leaked\n", live.load());
}
