// Ping-pong and allreduce on two ranks: the peer of messages.dvt, which says what both print.

#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

typedef void Exchange(double *mine, double *theirs, int count, int rank);

static void pingPong(double *mine, double *theirs, int count, int rank) {
  if (rank == 0) {
    MPI_Send(mine, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(theirs, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(theirs, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(mine, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
}

static void allreduce(double *mine, double *theirs, int count, int rank) {
  (void)rank;
  MPI_Allreduce(mine, theirs, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void measure(const char *name, Exchange *exchange, int count, int repetitions) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double *mine = calloc(count, sizeof(double)), *theirs = calloc(count, sizeof(double));
  for (int batch = 0; batch < 5; ++batch) {
    double checksum = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < repetitions; ++i) {
      mine[count - 1] = i + rank;
      exchange(mine, theirs, count, rank);
      checksum += theirs[count - 1];
    }
    const double seconds = (MPI_Wtime() - start) / repetitions;
    if (rank == 0)
      printf("%s;%.6e;%.1f\n", name, seconds, checksum);
  }
  free(mine);
  free(theirs);
}

int main(void) {
  MPI_Init(NULL, NULL);
  measure("ping-pong, 8 bytes", pingPong, 1, 4000);
  measure("ping-pong, 64 KiB", pingPong, 8192, 200);
  measure("allreduce, 8 bytes", allreduce, 1, 4000);
  measure("allreduce, 64 KiB", allreduce, 8192, 200);
  MPI_Finalize();
}
