// The worker threads that run deferred target constructs, so that the program's own need not wait.
//
// libomp's hidden helper threads cannot be used: it shuts them down for good when any thread that
// the program created ends, and starting them fails if another thread starts at the same time.

#pragma once

#include "runtime-shims/maps/Libomp.h"
#include "runtime-shims/maps/Memory.h"

namespace davit::maps {

/// The work of one target construct with `nowait`.
struct Job {
  void (*run)(void *captures);
  void *captures;
  int device;
  /// The event of the job's gate task (see Deferred.cpp), fulfilled when the job is done.
  void *event = nullptr;

  /// How many things the job still waits for. It is queued when this reaches zero.
  int obstacles = 0;
  bool isDone = false;
  /// The jobs that wait for this one.
  Array<Job *, 2> followers = {};
  Job *nextInQueue = nullptr;
};

/// Guards all jobs. Submit no task to libomp while holding it: libomp may run any other task then.
class JobLock {
public:
  JobLock();
  JobLock(const JobLock &) = delete;
  JobLock &operator=(const JobLock &) = delete;
  ~JobLock();
};

/// Starts the workers if need be; call it before each new job. They stop at exit or when this code
/// is unloaded, after finishing all pending jobs. Returns true if it started them, which happens
/// again in the child of a `fork`.
bool prepareWorkers(const JobLock &lock);

void removeObstacle(Job &job, const JobLock &lock);

} // namespace davit::maps
