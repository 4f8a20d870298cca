// Recipes make and destroy private copies of objects, and a reference is privatized like a variable.

#include "Inputs/Counted.h"

#include <davit-c/Marks.h>

#include <new>

struct Tally {
  long count;
  Counted counted;
};

extern "C" {
void copyTally(const Tally *from, Tally *to) { new (to) Tally(*from); }
void destroyTally(Tally *own) { own->~Tally(); }
}

DAVIT_DECLARE(R"(
  omp.private @tally : [2 x i64] firstprivate copy(%from, %to) { call @copyTally(%from, %to) }
                                              dealloc(%own) { call @destroyTally(%own) })");

void copies() {
  long total = 0;
  {
    Tally tally{10, {}};
    DAVIT_REGION("omp.parallel num_threads(3) private(@tally %0)", &tally) {
      tally.count += omp_get_thread_num();
      DAVIT_MARK("omp.barrier");
      DAVIT_REGION("omp.task private(@tally %0)", &tally) { add(total, tally.count); }
      tally.count = -1;
    }
    total += 100 * tally.count;
  }
  show("copies", total); // OUTPUT: copies 1033, alive 0
}

void addUp(long &total, int count) {
  int i;
  DAVIT_REGION("omp.parallel omp.wsloop reduction(@add.i64 %0) omp.loop_nest %1 = 0 to %2 step 1",
               &total, &i, count) {
    total += i;
  }
}

int main() {
  copies();
  long total = 5;
  addUp(total, 100000);
  show("reference", total); // OUTPUT: reference 4999950005, alive 0
}
