// A clause names a part of a variable, or reaches its variable in a roundabout way.
// OFFLOAD: none cpu simt
// THREADS: 4
// CLANG: clang -O0
// CLANG: clang -O2

#include <davit-c/Marks.h>

#include <cstdio>

#define MAP_FOUR "%b = omp.map.bounds 0 to 3  %m = omp.map.info %0 : i64 type(to, from) bounds(%b) "
#define SUM_ON_DEVICE                                                                              \
  "omp.target omp.teams reduction(@add.i64 %0) omp.parallel omp.distribute "                       \
  "omp.wsloop reduction(@add.i64 %0) omp.loop_nest %1 = 0 to 10 step 1"

struct Pair {
  long first, second;
} pair{0, 7};
long numbers[3] = {0, 5, 6};
thread_local long own = 1;

// In LLVM IR, the address of a global's first part is that of the global.
void firstParts() {
  long seen = 0;
  int i;
  DAVIT_REGION("omp.parallel omp.wsloop reduction(@add.i64 %0, @add.i64 %1, @add %2) "
               "omp.loop_nest %3 = 0 to 100 step 1",
               &pair.first, &numbers[0], &seen, &i) {
    pair.first += 1;
    numbers[0] += 2;
    seen += pair.second + numbers[1 + i % 2];
  }
  std::printf("%ld %ld %ld\n", pair.first, numbers[0], seen); // OUTPUT: 100 200 1250
}

void decayedArrays() {
  long local[2] = {1, 2};
  struct {
    long before, counts[2];
  } record{};
  DAVIT_REGION("omp.parallel private(@\"firstprivate.[2 x i64]\" %0) "
               "reduction(@\"add.[2 x i64]\" %1)",
               local, record.counts) {
    local[1] += 10;
    record.counts[1] = local[1];
  }
  std::printf("%ld %ld\n", local[1], record.counts[1]); // OUTPUT: 2 48

  long *pointer = local, square[2][2] = {};
  DAVIT_REGION("omp.parallel private(@\"firstprivate.[2 x i64]\" %0, @\"private.[4 x i64]\" %1)",
               &pointer[0], &square[0][0]) {
    pointer[1] = square[1][1] = 9;
  }
  std::printf("%ld %ld\n", local[1], square[1][1]); // OUTPUT: 2 0
  DAVIT_REGION("omp.parallel num_threads(1) private(@\"private.[2 x i64]\" %0)", square[0]) {
    square[0][1] = square[1][1] = 8;
  }
  std::printf("%ld %ld\n", square[0][1], square[1][1]); // OUTPUT: 0 8
}

void threadLocals() {
  long total = 0;
  own = 5;
  DAVIT_REGION("omp.parallel copyin(@firstprivate %0) reduction(@add %1)", &own, &total) {
    total += own;
  }
  DAVIT_REGION("omp.parallel private(@firstprivate.i64 %0)", &own) { own = 9; }
  std::printf("%ld %ld\n", total, own); // OUTPUT: 20 5
}

struct Vector {
  long size, *data;

  void fill() {
    DAVIT_REGION(MAP_FOUR "omp.target map(%m)", data) {
      for (int i = 0; i < 4; ++i)
        data[i] = i + 1;
    }
  }
};

void mappedMembers() {
  long storage[4] = {};
  Vector vector{4, storage};
  vector.fill();
  DAVIT_REGION(MAP_FOUR "omp.target map(%m)", vector.data) { vector.data[3] *= 10; }
  std::printf("%ld %ld\n", storage[2], storage[3]); // OUTPUT: 3 40
}

void assignedMember() {
  long one = 1, other = 2;
  Vector vector{1, &one};
  DAVIT_REGION("omp.parallel num_threads(1) private(@firstprivate.i64 %0)", vector.data) {
    *vector.data = 10;
    vector.data = &other;
    *vector.data = 20;
  }
  std::printf("%ld %ld\n", one, other); // OUTPUT: 1 20
}

void resultsOfKernels(long &total, Pair *sums) {
  int i;
  DAVIT_REGION(SUM_ON_DEVICE, &total, &i) { total += i; }
  DAVIT_REGION(SUM_ON_DEVICE, &sums->second, &i) { sums->second += 2 * i; }
  std::printf("%ld %ld\n", total, sums->second); // OUTPUT: 46 92
}

int main() {
  firstParts();
  decayedArrays();
  threadLocals();
  mappedMembers();
  assignedMember();
  long total = 1;
  Pair sums{0, 2};
  resultsOfKernels(total, &sums);
}
