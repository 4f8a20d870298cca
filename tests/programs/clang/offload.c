// A kernel calls a function that is defined after it, and one from a file of Davit's text.
// OFFLOAD: none cpu simt
// KERNELS: spmd
// OPT: 2
// THREADS: 4
// SOURCES: Inputs/offset.dvt
// CLANG: clang -O2
// CLANG: clang -O0 -g
// CLANG: clang-14 -O2
// CLANG: plugin -O0
// CLANG: plugin -O2

#include <davit-c/Marks.h>

#include <stdio.h>

static long square(long x);
long offset(void);

int main(void) {
  long squares[100], total = 0, i;
  DAVIT_REGION("%m = omp.map.info %0 : [100 x i64] type(from)  omp.target map(%m)", squares) {
    DAVIT_REGION("omp.teams") {
      DAVIT_REGION("omp.parallel omp.distribute omp.wsloop omp.loop_nest %0 = 0 to 100 step 1", &i) {
        squares[i] = square(i) + offset();
      }
    }
  }
  for (int k = 0; k < 100; ++k)
    total += squares[k];
  printf("%ld\n", total); // OUTPUT: 328650
}

static long square(long x) { return x * x; }
