// Exceptions are thrown and caught within regions, and destructors run on every path.

#include "Inputs/Counted.h"

#include <davit-c/Marks.h>

#include <stdexcept>
#include <string>
#include <vector>

struct Odd {
  int value;
  Counted counted;
};

// Of each four numbers, one gives a result and three throw different things.
int checked(int number) {
  const Counted local;
  switch (number % 4) {
  case 1:
    throw Odd{number, {}};
  case 2:
    throw std::runtime_error("a text that is too long for a string's own buffer");
  case 3:
    throw number;
  }
  return number;
}

void inParallel() {
  long caught = 0, threads = 0;
  DAVIT_REGION("omp.parallel") {
    const Counted perThread;
    const int own = omp_get_thread_num();
    if (own == 0)
      threads = omp_get_num_threads();
    try {
      const std::string text(40, 'x');
      checked(4 * own + 1);
    } catch (const Odd &odd) {
      DAVIT_MARK("omp.barrier"); // every thread has an exception in flight
      add(caught, odd.value == 4 * own + 1);
    }
  }
  show("parallel", caught - threads); // OUTPUT: parallel 0, alive 0
}

void inLoop() {
  long total = 0;
  int i;
  DAVIT_REGION("omp.parallel omp.wsloop schedule(dynamic, 3) reduction(@add %0) "
               "omp.loop_nest %1 : i32 = 0 to 400 step 1",
               &total, &i) {
    const std::vector<Counted> perIteration(3);
    try {
      total += checked(i);
    } catch (const Odd &odd) {
      total += 1000 * odd.value;
    } catch (const std::exception &error) {
      total += std::string(error.what()).size();
    } catch (...) {
      total -= 1;
      continue;
    }
    total += 2;
  }
  show("loop", total); // OUTPUT: loop 19925200, alive 0
}

void inTasks() {
  long total = 0;
  DAVIT_REGION("omp.parallel omp.single") {
    const Counted creator;
    for (int number = 0; number < 40; ++number) {
      DAVIT_REGION("omp.task private(@firstprivate %0)", &number) {
        const Counted perTask;
        try {
          try {
            add(total, checked(number));
          } catch (int thrown) {
            const Counted inHandler;
            add(total, 1000);
            throw;
          } catch (const Odd &odd) {
            throw odd.value;
          }
        } catch (int again) {
          add(total, again);
        } catch (const std::runtime_error &) {
          add(total, 100000);
        }
      }
    }
  }
  show("tasks", total); // OUTPUT: tasks 1010580, alive 0
}

// A lock that an exception had left held would stop the next thread for ever.
void inCritical() {
  long total = 0;
  int i;
  DAVIT_REGION("omp.parallel") {
    const Counted perThread;
    DAVIT_REGION("omp.wsloop omp.loop_nest %0 : i32 = 0 to 200 step 1", &i) {
      const Counted perIteration;
      DAVIT_REGION("omp.critical") {
        const Counted inside;
        try {
          total += checked(i);
        } catch (int) {
          total += 1;
        } catch (...) {
          total += 10000;
        }
      }
    }
  }
  show("critical", total); // OUTPUT: critical 1004950, alive 0
}

// The code before and after the region shares its landing pads and its exception slots.
void aroundRegion() {
  long total = 0;
  try {
    const Counted outer;
    checked(0);
    DAVIT_REGION("omp.parallel num_threads(3)") {
      const Counted inner;
      add(total, checked(8));
    }
    checked(7);
  } catch (int thrown) {
    DAVIT_REGION("omp.parallel num_threads(2)") { add(total, 100 * thrown); }
  }
  show("around", total); // OUTPUT: around 1424, alive 0
}

// A region in a destructor runs while an exception unwinds.
struct Summer {
  long &total;
  ~Summer() {
    DAVIT_REGION("omp.parallel num_threads(4)") {
      try {
        checked(3);
      } catch (int thrown) {
        add(total, thrown);
      }
    }
  }
};

void whileUnwinding() {
  long total = 0;
  try {
    const Summer summer{total};
    checked(2);
  } catch (const std::exception &) {
    total += 100;
  }
  show("unwinding", total); // OUTPUT: unwinding 112, alive 0
}

template <typename Body> long sumOver(int count, Body body) {
  long total = 0;
  int i;
  DAVIT_REGION("omp.parallel omp.wsloop reduction(@add %0) omp.loop_nest %1 = 0 to %2 step 1",
               &total, &i, count) {
    try {
      total += body(std::to_string(i));
    } catch (const std::invalid_argument &) {
      total += 1;
    }
  }
  return total;
}

void inTemplate() {
  const std::string prefix = "x";
  const long digits = sumOver(100, [](std::string text) { return std::stoi(text); });
  const long refused = sumOver(30, [&](std::string text) { return std::stoi(prefix + text); });
  show("template", digits + refused); // OUTPUT: template 4980, alive 0
}

int main() {
  inParallel();
  inLoop();
  inTasks();
  inCritical();
  aroundRegion();
  whileUnwinding();
  inTemplate();
}
