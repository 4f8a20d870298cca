// What clang's own pipeline would get wrong in a module with marks, in functions that have none.
// CLANG: plugin -O2
// THREADS: 2

#include <davit-c/Marks.h>

#include <stdio.h>

int omp_get_thread_num(void);

static void meet(void) { DAVIT_MARK("omp.barrier"); }

// With `noalias`, the second load would be taken from the first.
__attribute__((noinline)) long change(const long *restrict watched) {
  const long before = *watched;
  meet();
  meet();
  return *watched - before;
}

// LLVM 22 would drop the caller's store to what `out` points to.
__attribute__((noinline)) int replace(int *copy, const int *in, int *out) {
  const int old = *in;
  *out = 1;
  *copy = old;
  return old;
}

int main(int argc, char **argv) {
  long shared = 0;
  DAVIT_REGION("omp.parallel num_threads(2)") {
    if (omp_get_thread_num() == 0) {
      printf("%ld\n", change(&shared)); // OUTPUT: 5
    } else {
      meet();
      shared = 5;
      meet();
    }
  }
  int x = 7, y = 5;
  const int old = replace(&y, argc == 1 ? &x : &y, &x);
  printf("%d\n", old + x); // OUTPUT: 8
}
