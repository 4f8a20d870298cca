// A target construct with `nowait` becomes a `Job` that a worker thread runs. Two empty tasks
// represent the job in libomp's dependence graph:
//
// - The *gate* has the dependences that `Lookahead` cannot resolve, and lets the job start. It is a
//   detached task, which completes when the job is done.
// - The *marker* follows the gate and has all the dependences, so later tasks wait for it.

#include "runtime-shims/maps/Device.h"
#include "runtime-shims/maps/Interface.h"
#include "runtime-shims/maps/Lookahead.h"
#include "runtime-shims/maps/Routines.h"

namespace davit::maps {
namespace {

int32_t doNothing(int32_t, Task *) { return 0; }

int32_t runInTeam(int32_t, Task *task) {
  task->job->run(task->job->captures);
  return 0;
}

int32_t freeJob(int32_t, Task *task) {
  std::free(task->job->captures);
  destroy(task->job);
  return 0;
}

int32_t openGate(int32_t, Task *gate) {
  removeObstacle(*gate->job, JobLock());
  return 0;
}

int32_t endMarker(int32_t thread, Task *marker) {
  Lookahead::forget(marker, JobLock());
  return freeJob(thread, marker);
}

/// Whether libomp's barriers would wait correctly for a new detached task. They miss the children
/// of an explicit task. And when two nested regions have one thread each, libomp gives them one
/// implicit task but a queue each, so a barrier could wait for a task that it cannot reach.
bool canAwaitEvent() {
  const int level = routines().level();
  const bool sharesImplicitTask =
      level > 1 && routines().teamSize(level) == 1 && routines().teamSize(level - 1) == 1;
  return !sharesImplicitTask && !routines().isInExplicitTask();
}

struct Submission {
  void *where;
  int32_t thread;
  Job *job;

  Task *makeTask(int32_t flags, Task::Routine *routine, Task::Routine *destructor) const {
    Task *task =
        __kmpc_omp_task_alloc(where, thread, flags | Task::HasDestructor, sizeof(Task), 0, routine);
    task->destructor = destructor;
    task->job = job;
    return task;
  }

  /// Adds a dependence on the job's own address, which orders the marker after the gate.
  void submit(Task *task, std::span<const Dependence> dependences) const {
    Array<Dependence> list;
    for (const Dependence &dependence : dependences)
      list.add(dependence);
    list.add({job, 1, Dependence::Inout});
    __kmpc_omp_task_with_deps(where, thread, task, int32_t(list.size()), list.begin(), 0, nullptr);
  }

  void toWorkers(std::span<Dependence> dependences) const {
    // libomp enforces `mutexinoutset` only while a task's routine runs, and ours are empty.
    for (Dependence &dependence : dependences)
      if (dependence.kind == Dependence::MutexInoutSet)
        dependence.kind = Dependence::Inout;
    if (const JobLock lock; prepareWorkers(lock))
      Lookahead::forgetAll(lock);
    job->obstacles = 2; // the gate removes one, and the end of this function the other
    Lookahead lookahead(*job, {thread, routines().level()}, dependences);

    // Both tasks are untied, so a thread may run them whichever task it is waiting in. The marker
    // has no event, but `Detachable` makes libomp count it as pending even in a team of one.
    Task *gate = makeTask(Task::Detachable | Task::Mergeable, doNothing, openGate);
    Task *marker = makeTask(Task::Detachable, doNothing, endMarker);
    job->event = __kmpc_task_allow_completion_event(where, thread, gate);
    submit(gate, lookahead.unknown());
    submit(marker, dependences);

    const JobLock lock;
    lookahead.record(marker, lock);
    removeObstacle(*job, lock);
  }
};

} // namespace

void __davit_defer(void *where, int32_t thread, int64_t device, void (*run)(void *),
                   const void *captures, int64_t size, int64_t alignment, int32_t count,
                   Dependence *dependences) {
  void *copy = checked(std::aligned_alloc(alignment, size + alignment), "host", size);
  std::memcpy(copy, captures, size);
  const Device chosen(where, device);
  const Submission submission{where, thread, create<Job>(run, copy, chosen.number())};
  if (chosen.exists() && canAwaitEvent())
    submission.toWorkers({dependences, size_t(count)});
  else
    submission.submit(submission.makeTask(Task::Tied, runInTeam, freeJob),
                      {dependences, size_t(count)});
}

} // namespace davit::maps
