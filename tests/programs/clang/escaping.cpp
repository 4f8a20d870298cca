// An exception that would leave a region ends the program, whatever handler stands outside.
// Each kind of region is tried in a process of its own.
// THREADS: 1 4

#include <davit-c/Marks.h>

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct Loud {
  ~Loud() { puts("destroyed outside the region"); }
};

void fail() { throw 7; }

void parallel() {
  DAVIT_REGION("omp.parallel") { fail(); }
}

void loop() {
  int i;
  DAVIT_REGION("omp.wsloop omp.loop_nest %0 : i32 = 0 to 9 step 1", &i) {
    if (i == 5)
      throw i;
  }
}

void task() {
  DAVIT_REGION("omp.task if(0)") { fail(); }
}

void critical() {
  try {
    const Loud loud;
    DAVIT_REGION("omp.critical") { fail(); }
  } catch (int) {
    puts("caught outside the region");
  }
}

void unmatched() {
  DAVIT_REGION("omp.parallel") {
    try {
      DAVIT_REGION("omp.single") {
        try {
          fail();
        } catch (double) {
          puts("caught by the wrong handler");
        }
      }
    } catch (...) {
      puts("caught in the outer region");
    }
  }
}

void rethrown() {
  DAVIT_REGION("omp.parallel") {
    try {
      fail();
    } catch (int) {
      throw;
    }
  }
}

void attempt(const char *name, void (*run)()) {
  if (fork() == 0) {
    try {
      run();
    } catch (...) {
      puts("caught by the caller");
    }
    _exit(0);
  }
  int status = 0;
  wait(&status);
  printf("%s %s\n", name, WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? "aborts" : "goes on");
}

int main() {
  setbuf(stdout, nullptr);
  attempt("parallel", parallel);   // OUTPUT: parallel aborts
  attempt("loop", loop);           // OUTPUT: loop aborts
  attempt("task", task);           // OUTPUT: task aborts
  attempt("critical", critical);   // OUTPUT: critical aborts
  attempt("unmatched", unmatched); // OUTPUT: unmatched aborts
  attempt("rethrown", rethrown);   // OUTPUT: rethrown aborts
}
