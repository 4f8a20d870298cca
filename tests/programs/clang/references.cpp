// A region follows a reference, or an element's address, only while it means the same place.

#include <davit-c/Marks.h>

#include <cstdio>

void prefixSums(int &sum, int *sums) {
  int i;
  DAVIT_REGION("omp.parallel num_threads(3) omp.wsloop reduction(inscan: @add.i32 %0) "
               "omp.loop_nest %1 = 0 to 4 step 1",
               &sum, &i) {
    sum += i + 1;
    DAVIT_MARK("omp.scan inclusive(%0)", &sum);
    sums[i] = sum;
  }
}

void assignedIndex(int *numbers) {
  int at = 0;
  DAVIT_REGION("omp.parallel num_threads(1) private(@firstprivate.i32 %0)", &numbers[at]) {
    numbers[at] = 50;
    at = 1;
    numbers[at] = 60;
  }
}

void doubleEach(int (&numbers)[4]) {
  DAVIT_REGION("omp.parallel num_threads(3) omp.single") {
    for (int &each : numbers) {
      DAVIT_REGION("omp.task") { each *= 2; }
    }
  }
}

int main() {
  int sum = 0, sums[4];
  prefixSums(sum, sums);
  std::printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]); // OUTPUT: 1 3 6 10
  assignedIndex(sums);
  std::printf("%d %d\n", sums[0], sums[1]); // OUTPUT: 1 60
  doubleEach(sums);
  std::printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]); // OUTPUT: 2 120 12 20
}
