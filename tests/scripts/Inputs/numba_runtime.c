// Stands for Numba's runtime, and calls `run` with an array. It prints the result, the array and
// the number of arrays that were never freed. The executable exports none of this, as under Numba's
// JIT.

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Length = 6 };

struct Block {
  atomic_long references;
  long data[Length];
};

static atomic_long live;
// Stands for the variables of Python's that Numba's code reads.
long PyExc_MemoryError = 1;

struct Block *NRT_allocate(const long *from) {
  struct Block *block = malloc(sizeof *block);
  block->references = 1;
  memcpy(block->data, from, sizeof block->data);
  ++live;
  return block;
}

void NRT_incref(struct Block *block) {
  if (block && block->references++ <= 0)
    abort();
}

// A dead block is spoilt and stays allocated, so that any later use shows.
void NRT_decref(struct Block *block) {
  long before = block ? block->references-- : 2;
  if (before <= 0)
    abort();
  if (before == 1) {
    memset(block->data, 0x7F, sizeof block->data);
    --live;
  }
}

long run(struct Block *block, long *data);
__attribute__((weak)) void start(void);

int main(void) {
  if (start)
    start();
  struct Block *block = NRT_allocate((long[Length]){1, 2, 3, 4, 5, 6});
  printf("%ld:", run(block, block->data));
  for (int index = 0; index < Length; ++index)
    printf(" %ld", block->data[index]);
  NRT_decref(block);
  printf(", %ld leaked\n", live);
}
