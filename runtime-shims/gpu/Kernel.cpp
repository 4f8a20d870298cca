// Starting a kernel and its parallel regions, in each kernel mode.
//
// The hardware barrier waits for a whole block, but a parallel region may use fewer threads. So the
// threads outside the region join its barriers too: they call the barrier in a loop, until a round
// in which no thread called it from inside the region. That round is the region's end.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// The parallel region that a Generic kernel's main thread hands to its workers. The token tells
/// the workers' loop which outlined function to call, and null means "quit".
struct Work {
  void *token;
  void **arguments;
  uint32_t threads;
};

Work &work() { return teamShared<Work>(); }

// libomptarget adds a warp to a Generic kernel's block. The main thread has that warp to itself.
uint32_t mainThread() { return (hardware::blockSize() - 1) / warpSize * warpSize; }
uint32_t workerCount() { return mainThread() ? hardware::blockSize() - warpSize : 0; }

void startTeam(uint32_t threadLimit, bool hasWorkers) {
  team() = {threadLimit, threadLimit, hasWorkers};
  teamShared<RuntimeSchedule>() = {1, 1};
  resetDispatch();
}

/// The size of a region that asks for `requested` threads, or for the default with 0 or less.
uint32_t grantThreads(int32_t requested) {
  uint32_t wanted = requested > 0 ? requested : team().requestedThreads;
  return wanted < team().threadLimit ? wanted : team().threadLimit;
}

bool enterRegion(uint32_t threads) {
  if (hardware::thread() >= threads)
    return false;
  self() = {1, static_cast<uint16_t>(threads)};
  return true;
}

void awaitRegionEnd(bool tookPart) {
  while (hardware::barrier(tookPart ? Barrier::Join : Barrier::Idle))
    ;
}

/// Waits for the end of the running region, whether or not the caller took part in it.
void join() {
  bool tookPart = self().level;
  self() = {0, 1};
  awaitRegionEnd(tookPart);
}

} // namespace

extern "C" {

/// Returns -1 to the threads that run the kernel's code, and its id to any other thread.
int32_t __kmpc_target_init(const KernelEnvironment *environment, void *) {
  self() = {0, 1};
  uint32_t thread = hardware::thread();
  if (!environment->isGeneric()) {
    if (thread == 0)
      startTeam(hardware::blockSize(), false);
    return -1;
  }
  if (thread != mainThread())
    return static_cast<int32_t>(thread);
  // A kernel without parallel regions has no state machine, and so no workers.
  bool hasWorkers = environment->usesGenericStateMachine && workerCount() > 0;
  startTeam(workerCount() ? workerCount() : 1, hasWorkers);
  return -1;
}

/// Ends a Generic kernel: tells its workers to quit.
void __kmpc_target_deinit() {
  if (!team().hasWorkers)
    return;
  work().token = nullptr;
  hardware::barrier(Barrier::Team);
}

// SPMD and Generic-SPMD mode: every thread of the block calls these.

void __davit_team_barrier() { hardware::alignedBarrier(); }

/// True for the one thread that performs a guard's side effects, between two team barriers.
bool __davit_enter_guard() { return hardware::thread() == 0; }

/// True for the threads that run the region. All threads then call `__davit_leave_parallel`.
bool __davit_enter_parallel(int32_t requested) {
  hardware::alignedBarrier();
  return enterRegion(grantThreads(requested));
}

void __davit_leave_parallel() { join(); }

// A kernel of those modes that keeps no state calls these to run a region.

uint32_t __davit_thread() { return hardware::thread(); }

uint32_t __davit_region_size(int32_t requested) {
  uint32_t all = hardware::blockSize();
  return requested > 0 && static_cast<uint32_t>(requested) < all ? requested : all;
}

void __davit_region_barrier(const Location *location, uint32_t threads) {
  if (threads > 1)
    hardware::barrier(Barrier::Region, location);
}

void __davit_join(bool tookPart) { awaitRegionEnd(tookPart); }

// Generic mode: the main thread.

/// Whether a parallel region started here would get workers. If not, the caller runs it alone.
bool __davit_can_fork(int32_t requested) { return isMainThread() && grantThreads(requested) > 1; }

/// `arguments` lies in memory that the workers can read.
void __kmpc_parallel_60(const Location *, int32_t, int32_t, int32_t requested, int32_t, void *,
                        void *token, void **arguments, int64_t, int32_t) {
  work() = {token, arguments, grantThreads(requested)};
  hardware::barrier(Barrier::Team);
  join();
}

// Generic mode: the other threads. The compiler emits the loop round these calls.

/// Waits for the next region, and gives its token, or null at the kernel's end. True if the
/// caller takes part. Either way it then calls `__kmpc_kernel_end_parallel`.
bool __kmpc_kernel_parallel(void **token) {
  *token = nullptr;
  if (hardware::thread() >= workerCount()) {
    hardware::retire();
    return false;
  }
  hardware::barrier(Barrier::Team);
  *token = work().token;
  return *token && enterRegion(work().threads);
}

void __kmpc_get_shared_variables(void ***arguments) { *arguments = work().arguments; }
void __kmpc_kernel_end_parallel() { join(); }

// Every mode.

void __kmpc_serialized_parallel(const Location *, int32_t) { ++self().level; }
void __kmpc_end_serialized_parallel(const Location *, int32_t) { --self().level; }
int32_t __kmpc_global_thread_num(const Location *) { return 0; }

void __kmpc_barrier(const Location *location, int32_t) {
  __davit_region_barrier(location, threadCount());
}

/// Until `__davit_show_region` gets the result back, the thread acts as if it were in no region.
uint32_t __davit_hide_region() {
  uint32_t state = __builtin_bit_cast(uint32_t, self());
  self() = {0, 1};
  return state;
}

void __davit_show_region(uint32_t state) { self() = __builtin_bit_cast(Thread, state); }

/// The `value` of the thread `distance` lanes up, if any. All `lanes` threads must call this.
uint32_t __davit_shuffle_down(uint32_t value, uint32_t distance, uint32_t lanes) {
  return distance < lanes ? hardware::shuffleDown(value, distance, lanes) : value;
}

} // extern "C"
} // namespace davit::device
