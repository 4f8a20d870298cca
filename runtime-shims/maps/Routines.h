// The `omp_*` routines that the map runtime calls, looked up in libomptarget and its libomp. A call
// by name could reach libgomp, if that comes first in the program, or this runtime's two overrides.

#pragma once

#include <cstddef>

namespace davit::maps {

struct Routines {
  int (*deviceCount)();
  int (*defaultDevice)();
  int (*isPresent)(const void *, int);
  char *(*mappedAddress)(const void *, int);
  int (*associate)(const void *, const void *, size_t, size_t, int);
  int (*dissociate)(const void *, int);
  char *(*allocate)(size_t, int);
  void *(*allocatePinned)(size_t, int);
  void (*freePinned)(void *, int);
  void (*free)(void *, int);
  int (*copy)(void *, const void *, size_t, size_t, size_t, int, int);
  void (*setDefaultDevice)(int);
  int (*level)();
  int (*teamSize)(int level);
  int (*isInExplicitTask)();
  void (*fulfil)(void *event);
};

const Routines &routines();

} // namespace davit::maps
