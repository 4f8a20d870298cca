// The command's `--mpi` and the plugin's `mpi` choose the ABI of marks.
// MPI: mpich openmpi
// RANKS: 3
// OPT: 2
// THREADS: 2
// CLANG: clang -O0
// CLANG: plugin -O2

#include <davit-c/Marks.h>

#include <stdio.h>

int main(void) {
  DAVIT_MARK("mpi.init");
  const long world = DAVIT_MARK_RESULT(long, "mpi.comm_world");
  const int rank = DAVIT_MARK_RESULT(int, "mpi.comm_rank %0", world);
  long own = 0, total = 0;
  DAVIT_REGION("omp.parallel reduction(@add %0)", &own) { own += rank + 1; }
  DAVIT_MARK("mpi.allreduce sum i64, %0[1] into %1 in %2", &own, &total, world);
  if (rank == 0)
    printf("%ld\n", total); // OUTPUT: 12
  DAVIT_MARK("mpi.finalize");
}
