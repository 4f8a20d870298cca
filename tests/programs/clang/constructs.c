// C through today's clang, and through one whose bitcode has typed pointers.
// CLANG: clang -O0
// CLANG: clang -O2 -g
// CLANG: clang-14 -O0
// CLANG: clang-14 -O0 -g
// CLANG: clang-14 -O2
// CLANG: plugin -O0

#include <davit-c/Marks.h>

#include <stdio.h>

int omp_get_thread_num(void);

static void loops(int count) {
  double total = 0.5;
  long last = 0;
  int i;
  DAVIT_REGION("omp.parallel omp.wsloop reduction(@add %0) lastprivate(@private %1) "
               "omp.loop_nest %2 = 0 to %3 step 1",
               &total, &last, &i, count) {
    last = 2L * i;
    total += i;
  }
  printf("%.1f %ld\n", total, last); // OUTPUT: 499500.5 1998
}

// Only the region mentions `shared` and `own`. Their declarations alone tell them apart.
static void declarations(void) {
  int shared[4];
  int right = 0;
  DAVIT_REGION("omp.parallel num_threads(4) reduction(@add %0)", &right) {
    int own[2];
    const int number = omp_get_thread_num();
    own[number % 2] = shared[number] = number + 1;
    DAVIT_MARK("omp.barrier");
    right = own[number % 2] == number + 1 && shared[(number + 1) % 4] == (number + 1) % 4 + 1;
  }
  printf("%d threads are right\n", right); // OUTPUT: 4 threads are right
}

static long fibonacci(int n) {
  if (n < 2)
    return n;
  long first, second;
  DAVIT_REGION("omp.task") { first = fibonacci(n - 1); }
  second = fibonacci(n - 2);
  DAVIT_MARK("omp.taskwait");
  return first + second;
}

static void sections(void) {
  int first = 0, second = 0;
  DAVIT_REGION("omp.parallel omp.sections") {
    DAVIT_REGION("omp.section") { first += 1; }
    DAVIT_REGION("omp.section") { second += 2; }
  }
  printf("%d %d\n", first, second); // OUTPUT: 1 2
}

static void results(void) {
  long counter = 0, old;
  double scale = 1;
  DAVIT_REGION("omp.parallel num_threads(3)") {
    DAVIT_BEGIN(update, "omp.atomic.update i64, %0 -> %1", &counter, &old);
    DAVIT_END(update, 2 * old + 1);
    DAVIT_MARK("omp.atomic.update f64, %0 -> %x { %y = fmul %x, %1  yield %y }", &scale, 1.5);
  }
  printf("%ld %.3f\n", DAVIT_MARK_RESULT(long, "omp.atomic.read i64, %0", &counter),
         DAVIT_MARK_RESULT(double, "omp.atomic.read f64, %0", &scale)); // OUTPUT: 7 3.375
}

int main(void) {
  loops(1000);
  declarations();
  sections();
  results();
  DAVIT_REGION("omp.parallel omp.single") { printf("%ld\n", fibonacci(15)); } // OUTPUT: 610
}
