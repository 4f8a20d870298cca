#include "runtime-shims/maps/Workers.h"

#include "runtime-shims/maps/Routines.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#include <utility>

// glibc's calls to add and remove fork handlers. A JIT can neither find nor undo `pthread_atfork`.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __register_atfork(void (*before)(), void (*parent)(), void (*child)(), void *owner);
extern "C" void __cxa_finalize(void *owner);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace davit::maps {
namespace {

/// As many as libomp has helper threads.
constexpr int mostWorkers = 8;
/// How many times an idle worker polls the queue before it sleeps.
constexpr int mostPolls = 100;

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

class Pool {
public:
  /// The child of a `fork` inherits the pool, but not its threads.
  bool isOpen() const { return process == getpid(); }

  /// Starts the workers, and waits until each has registered with libomp. Later could be too late:
  /// a thread that ends with jobs pending holds the libomp lock that registering needs.
  void open() {
    *this = {};
    process = getpid();
    sem_init(&arrivals, 0, 0);
    while (count < mostWorkers && pthread_create(&workers[count], nullptr, serve, this) == 0)
      ++count;
    if (count == 0) {
      std::fputs("davit: error: cannot start a thread for deferred target regions\n", stderr);
      std::abort();
    }
    for (int arrived = 0; arrived < count;)
      arrived += int(sem_wait(&arrivals) == 0);
  }

  /// Called without the lock, which the workers need.
  void close() {
    {
      const JobLock lock;
      isClosing = true;
      pthread_cond_broadcast(&hasWork);
    }
    for (int number = 0; number < count; ++number)
      pthread_join(workers[number], nullptr);
    process = 0;
  }

  void removeObstacle(Job &job) {
    if (--job.obstacles != 0)
      return;
    (first ? last->nextInQueue : first) = &job;
    last = &job;
  }

  /// Wakes one worker if a job is queued and no worker is polling.
  void callWorker() {
    if (first && !isPolled)
      pthread_cond_signal(&hasWork);
  }

  /// Waits until no job is running or queued. The caller holds the lock.
  void awaitRest() {
    while (isOpen() && (first || idle < count))
      pthread_cond_wait(&isAtRest, &mutex);
  }

private:
  static void *serve(void *self) {
    Pool &pool = *static_cast<Pool *>(self);
    routines().setDefaultDevice(0); // any call makes libomp register this thread
    sem_post(&pool.arrivals);
    while (Job *job = pool.take()) {
      routines().setDefaultDevice(job->device);
      job->run(job->captures);
      pool.finish(*job);
      routines().fulfil(job->event);
    }
    return nullptr;
  }

  /// Waits for the next job. Returns null once the pool is closing and the queue is empty.
  Job *take() {
    const JobLock lock;
    if (++idle == count)
      pthread_cond_broadcast(&isAtRest);
    if (!isPolled)
      poll();
    while (!first && !isClosing)
      pthread_cond_wait(&hasWork, &mutex);
    Job *job = first;
    if (job) {
      first = job->nextInQueue;
      --idle;
    }
    callWorker();
    return job;
  }

  void poll() {
    isPolled = true;
    for (int polls = 0; !first && polls < mostPolls; ++polls) {
      pthread_mutex_unlock(&mutex);
      sched_yield();
      pthread_mutex_lock(&mutex);
    }
    isPolled = false;
  }

  void finish(Job &job) {
    const JobLock lock;
    job.isDone = true;
    for (Job *follower : job.followers)
      removeObstacle(*follower);
  }

  pid_t process = 0;
  pthread_t workers[mostWorkers] = {};
  int count = 0, idle = 0;
  sem_t arrivals = {};
  bool isPolled = false, isClosing = false;
  pthread_cond_t hasWork = PTHREAD_COND_INITIALIZER, isAtRest = PTHREAD_COND_INITIALIZER;
  Job *first = nullptr, *last = nullptr;
};

constinit Pool pool;
/// Kept outside the pool, which the child of a `fork` resets while it inherits the handlers.
bool hasForkHandlers = false;

/// Finishes all jobs at exit, before libomptarget shuts down the device that they use.
void closePool() {
  if (std::exchange(hasForkHandlers, false))
    __cxa_finalize(&pool);
  if (!pool.isOpen())
    return;
  if (routines().level() == 0)
    __kmpc_omp_taskwait(nullptr, __kmpc_global_thread_num(nullptr));
  pool.close();
}

/// Waits for the jobs, so that the child inherits no half-done job and no lock that a worker holds.
void beforeFork() {
  pthread_mutex_lock(&mutex);
  pool.awaitRest();
}

void afterFork() { pthread_mutex_unlock(&mutex); }

} // namespace

JobLock::JobLock() { pthread_mutex_lock(&mutex); }
JobLock::~JobLock() { pthread_mutex_unlock(&mutex); }

bool prepareWorkers(const JobLock &) {
  if (pool.isOpen())
    return false;
  pool.open();
  std::atexit(closePool);
  if (!std::exchange(hasForkHandlers, true))
    __register_atfork(beforeFork, afterFork, afterFork, &pool);
  return true;
}

void removeObstacle(Job &job, const JobLock &) {
  pool.removeObstacle(job);
  pool.callWorker();
}

} // namespace davit::maps
