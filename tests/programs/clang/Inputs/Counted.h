// An object that counts how many of its kind were made, and how many are alive.

#pragma once

#include <stdio.h>

extern "C" int omp_get_num_threads();
extern "C" int omp_get_thread_num();

inline void add(long &total, long amount) { __atomic_fetch_add(&total, amount, __ATOMIC_SEQ_CST); }

struct Counted {
  static inline long made = 0, alive = 0;
  Counted() {
    add(made, 1);
    add(alive, 1);
  }
  Counted(const Counted &) : Counted() {}
  ~Counted() { add(alive, -1); }
};

/// Prints a result, and how many objects are left. Call it outside parallel regions.
inline void show(const char *what, long result) {
  printf("%s %ld, alive %ld\n", what, result, Counted::alive);
  Counted::made = 0;
}
