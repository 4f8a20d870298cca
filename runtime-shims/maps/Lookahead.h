// Lets one job start after another without waiting for libomp.
//
// If a task's dependences are met after its creation, libomp starts it only when a thread of the
// team next waits for tasks. A chain of target regions would stall while the host computes. So the
// `in` and `inout` dependences of jobs are also recorded here.
//
// The record for an address is complete if it starts with a job that writes there, and no
// unrecorded task has since become a successor of a job in it. Any later task that conflicts with
// those jobs on that address would have become one.

#pragma once

#include "runtime-shims/maps/Workers.h"

#include <span>

namespace davit::maps {

/// Identifies the implicit task that creates a job. Only jobs of one creator depend on each other.
struct Creator {
  int32_t thread;
  int level;
  bool operator==(const Creator &) const = default;
};

class Lookahead {
public:
  /// For each dependence whose record is complete, makes `job` wait for the conflicting jobs in it.
  Lookahead(Job &job, Creator creator, std::span<const Dependence> dependences);

  /// The other dependences, for which the job must wait through libomp.
  const Array<Dependence> &unknown() const { return leftOver; }

  /// Records the job's dependences. Call it once `marker` (see Deferred.cpp) has been submitted.
  void record(Task *marker, const JobLock &lock);
  /// Drops a job's records. Call it before libomp frees the marker.
  static void forget(const Task *marker, const JobLock &lock);
  /// For the child of a `fork`, where libomp has dropped all markers.
  static void forgetAll(const JobLock &lock);

private:
  Creator creator;
  Array<Dependence> known, leftOver;
  bool isRecordable;
};

} // namespace davit::maps
