// The libomp types and entry points that target constructs with `nowait` use.

#pragma once

#include <cstddef>
#include <cstdint>

namespace davit::maps {

/// libomp's `kmp_depend_info_t`.
struct Dependence {
  enum Kind : uint8_t { In = 0x1, Inout = 0x3, MutexInoutSet = 0x4 };
  const void *address;
  size_t length;
  Kind kind;
};

struct Job;

/// libomp's `kmp_task_t`, and the job that the task belongs to.
struct Task {
  enum Flag : uint8_t {
    Tied = 0x1,
    /// libomp runs the task at once, on the thread that satisfies its last dependence.
    Mergeable = 0x4,
    HasDestructor = 0x8,
    Detachable = 0x40,
  };
  using Routine = int32_t(int32_t thread, Task *task);

  void *shareds;
  Routine *routine;
  int32_t part;
  /// Runs after the routine, and also if a cancellation has discarded the task.
  Routine *destructor;
  int64_t priority;
  Job *job;
};

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
int32_t __kmpc_global_thread_num(void *where);
Task *__kmpc_omp_task_alloc(void *where, int32_t thread, int32_t flags, size_t size,
                            size_t sharedSize, Task::Routine *routine);
void *__kmpc_task_allow_completion_event(void *where, int32_t thread, Task *task);
/// Modifies `list`: libomp merges entries that have the same address.
int32_t __kmpc_omp_task_with_deps(void *where, int32_t thread, Task *task, int32_t count,
                                  Dependence *list, int32_t otherCount, Dependence *others);
/// The head of the task's successor list, which changes when another task comes to depend on it.
const void *__kmpc_task_get_successors(Task *task);
int32_t __kmpc_omp_taskwait(void *where, int32_t thread);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

} // namespace davit::maps
