// A cancelled thread follows its flag through the destructors to the end of the region.
// ENV: OMP_CANCELLATION=true

#include "Inputs/Counted.h"

#include <davit-c/Marks.h>

#include <sched.h>

void team() {
  long late = 0, threads = 0;
  DAVIT_REGION("omp.parallel") {
    const Counted outer;
    if (omp_get_thread_num() == 0) {
      threads = omp_get_num_threads();
      const Counted inner;
      if (DAVIT_CANCELLED("omp.cancel parallel"))
        break;
    }
    const Counted waiting;
    if (DAVIT_CANCELLED("omp.barrier"))
      break;
    add(late, 1);
  }
  show("team", late + (Counted::made != 2 * threads)); // OUTPUT: team 0, alive 0
}

// The other threads spin until they see the cancellation, so none can end the loop by itself.
void loop() {
  long finished = 0, after = 0, threads = 0;
  int i;
  DAVIT_REGION("omp.parallel") {
    const Counted perThread;
    DAVIT_REGION("omp.wsloop schedule(dynamic, 1) omp.loop_nest %0 : i32 = 0 to 1000 step 1", &i) {
      const Counted perIteration;
      if (DAVIT_CANCELLED("omp.cancel loop if(%0)", i == 0))
        break;
      bool isCancelled = false;
      while (!isCancelled) {
        const Counted perAttempt;
        isCancelled = DAVIT_CANCELLED("omp.cancellation_point loop");
        sched_yield();
      }
      if (isCancelled)
        break;
      add(finished, 1);
    }
    add(after, 1);
    if (omp_get_thread_num() == 0)
      threads = omp_get_num_threads();
  }
  show("loop", finished + after - threads); // OUTPUT: loop 0, alive 0
}

void atEndMark() {
  long late = 0;
  DAVIT_REGION("omp.parallel") {
    const Counted perThread;
    if (DAVIT_CANCELLED("omp.cancel parallel if(%0)", omp_get_thread_num() == 0))
      break;
    DAVIT_BEGIN(single, "omp.single");
    { const Counted inSingle; }
    if (DAVIT_END_CANCELLED(single))
      break;
    add(late, 1);
  }
  show("end mark", late); // OUTPUT: end mark 0, alive 0
}

void tasks() {
  long late = 0;
  DAVIT_REGION("omp.parallel omp.single omp.taskgroup") {
    for (int number = 0; number < 50; ++number) {
      DAVIT_REGION("omp.task") {
        const Counted perTask;
        if (DAVIT_CANCELLED("omp.cancel taskgroup"))
          break;
        add(late, 1);
      }
    }
  }
  show("tasks", late + (Counted::made == 0)); // OUTPUT: tasks 0, alive 0
}

// Leaving a handler destroys its exception.
void inHandler() {
  long late = 0;
  DAVIT_REGION("omp.parallel") {
    const Counted perThread;
    try {
      throw Counted();
    } catch (const Counted &) {
      const Counted inner;
      if (DAVIT_CANCELLED("omp.cancel parallel"))
        break;
    }
    add(late, 1);
  }
  show("handler", late); // OUTPUT: handler 0, alive 0
}

int main() {
  team();
  loop();
  atEndMark();
  tasks();
  inHandler();
}
