// Loops whose chunks are handed out at run time, `ordered`, `single` and `masked`.
//
// A loop always runs from 0 to count-1. A chunk is identified by its first iteration, and the turn
// to run ordered regions passes from chunk to chunk.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// `Blocks` is `static` without a chunk size: one block each, of which the first have one more.
enum class Schedule : uint8_t { Blocks, Static, Dynamic, Guided };

/// The team's current loop.
struct Loop {
  uint64_t count;
  uint64_t chunk;
  uint64_t next; ///< The first iteration not handed out yet; for `Static`, the size of a round.
  uint64_t turn; ///< The chunk whose ordered regions may run.
  Schedule schedule;
  bool isOrdered;
  /// The size of each thread's first chunk. No thread has to claim that one, so all get work.
  uint64_t firstRound;
};

struct CurrentChunks {
  uint64_t first[maxBlockSize];
};
constexpr uint64_t noChunk = ~uint64_t{0};

/// A thread that is alone in its region runs its whole loop as one chunk. This passes the count
/// from its `dispatch_init` to its first `dispatch_next`, and is locked between the two calls.
struct Mailbox {
  uint32_t owner;
  uint64_t count;
};

Loop &loop() { return teamShared<Loop>(); }
Mailbox &mailbox() { return teamShared<Mailbox>(); }
uint64_t &currentChunk() { return teamShared<CurrentChunks>().first[hardware::thread()]; }

/// Where that thread's first chunk starts; `count` if the loop ends before.
uint64_t startInFirstRound(const Loop &of, uint32_t thread) {
  if (of.schedule == Schedule::Blocks) {
    uint64_t longer = of.count - of.chunk * threadCount();
    return thread * of.chunk + (thread < longer ? thread : longer);
  }
  uint64_t start = 0;
  return __builtin_mul_overflow(of.firstRound, thread, &start) || start > of.count ? of.count
                                                                                   : start;
}

/// The size of the chunk that starts at `first`.
uint64_t sizeAt(const Loop &of, uint64_t first) {
  uint64_t rest = of.count - first, size = of.chunk;
  if (of.schedule == Schedule::Blocks)
    return size + (first < (of.count - size * threadCount()) * (size + 1));
  if (of.schedule == Schedule::Guided) {
    bool isInFirstRound = first < startInFirstRound(of, threadCount());
    uint64_t share = isInFirstRound ? of.firstRound : rest / (2ULL * threadCount());
    size = share > size ? share : size;
  }
  return size < rest ? size : rest;
}

/// Decodes libomp's `sched_type`.
Loop describeLoop(int32_t type, uint64_t count, int64_t chunk) {
  enum { StaticChunked = 33, Static, Dynamic, Guided, Runtime, Auto, OrderedOffset = 32 };
  enum { BalancedSimd = 45, GuidedSimd, RuntimeSimd };
  type &= 0xff; // Ignore (non)monotonic: chunks go out in rising order, which satisfies both.
  bool isOrdered = type > 2 * OrderedOffset;
  type -= isOrdered ? OrderedOffset : 0;
  if (type == Runtime || type == RuntimeSimd) {
    constexpr int32_t types[] = {Auto, StaticChunked, Dynamic, Guided, Auto};
    type = types[teamShared<RuntimeSchedule>().kind & 7];
    chunk = teamShared<RuntimeSchedule>().chunk;
  }
  Schedule schedule = type == Dynamic                        ? Schedule::Dynamic
                      : type == Guided || type == GuidedSimd ? Schedule::Guided
                                                             : Schedule::Static;
  if (type == Static || (type == StaticChunked && chunk <= 0))
    return {count, count / threadCount(), 0, 0, Schedule::Blocks, isOrdered, 0};
  uint64_t size = chunk <= 0 ? 1 : static_cast<uint64_t>(chunk) < count ? chunk : count;
  Loop described{count, size, 0, 0, schedule, isOrdered, 0};
  described.firstRound = sizeAt(described, 0);
  described.next = startInFirstRound(described, threadCount());
  return described;
}

uint64_t chunkEnd(uint64_t first) { return first + sizeAt(loop(), first); }

/// The calling thread's next chunk; at least `count` if there is none.
uint64_t claimChunk() {
  const Loop &current = loop();
  if (currentChunk() == noChunk)
    return startInFirstRound(current, threadNumber());
  if (current.schedule == Schedule::Blocks)
    return noChunk;
  if (current.schedule == Schedule::Static)
    return current.next < current.count - currentChunk() ? currentChunk() + current.next : noChunk;
  // Each thread adds once more after the end, which cannot wrap unless the loop is enormous.
  if (current.schedule == Schedule::Dynamic && current.count < noChunk / (2 * maxBlockSize))
    return __atomic_fetch_add(&loop().next, current.chunk, __ATOMIC_RELAXED);
  uint64_t first = __atomic_load_n(&loop().next, __ATOMIC_RELAXED);
  while (first < current.count &&
         !__atomic_compare_exchange_n(&loop().next, &first, chunkEnd(first), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
  return first;
}

void awaitTurn() {
  awaitValue(loop().turn, currentChunk());
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

bool nextChunkAlone(uint64_t &first, uint64_t &end) {
  if (__atomic_load_n(&mailbox().owner, __ATOMIC_RELAXED) != hardware::thread() + 1)
    return false;
  first = 0;
  end = mailbox().count;
  releaseLock(mailbox().owner);
  return end > 0;
}

bool nextChunkInTeam(uint64_t &first, uint64_t &end) {
  if (loop().isOrdered && currentChunk() != noChunk) {
    awaitTurn();
    __atomic_store_n(&loop().turn, chunkEnd(currentChunk()), __ATOMIC_RELEASE);
  }
  first = claimChunk();
  if (first >= loop().count)
    return false;
  currentChunk() = first;
  end = chunkEnd(first);
  return true;
}

} // namespace

void resetDispatch() { mailbox().owner = 0; }

extern "C" {

void __kmpc_dispatch_init_8u(const Location *location, int32_t thread, int32_t type, uint64_t lower,
                             uint64_t upper, int64_t, int64_t chunk) {
  uint64_t count = upper - lower + 1;
  if (threadCount() == 1) {
    acquireLock(mailbox().owner, hardware::thread() + 1);
    mailbox().count = count;
    return;
  }
  __kmpc_barrier(location, thread); // Others may still be in an earlier `nowait` loop.
  if (threadNumber() == 0)
    loop() = describeLoop(type, count, chunk);
  currentChunk() = noChunk;
  __kmpc_barrier(location, thread);
}

int32_t __kmpc_dispatch_next_8u(const Location *, int32_t, int32_t *isLast, uint64_t *lower,
                                uint64_t *upper, int64_t *stride) {
  uint64_t first = 0;
  uint64_t end = 0;
  bool isAlone = threadCount() == 1;
  if (!(isAlone ? nextChunkAlone(first, end) : nextChunkInTeam(first, end)))
    return 0;
  *lower = first;
  *upper = end - 1;
  if (stride)
    *stride = 1;
  if (isLast)
    *isLast = isAlone || end == loop().count;
  return 1;
}

void __kmpc_dispatch_fini_8u(const Location *, int32_t) {}

void __kmpc_ordered(const Location *, int32_t) {
  if (threadCount() > 1)
    awaitTurn();
}

void __kmpc_end_ordered(const Location *, int32_t) {}

int32_t __kmpc_single(const Location *, int32_t) { return threadNumber() == 0; }
void __kmpc_end_single(const Location *, int32_t) {}

int32_t __kmpc_masked(const Location *, int32_t, int32_t filter) {
  return static_cast<int32_t>(threadNumber()) == filter;
}

void __kmpc_end_masked(const Location *, int32_t) {}

/// The source is always thread 0. The link step moves what that thread publishes off its stack.
[[gnu::always_inline]] void __kmpc_copyprivate(const Location *location, int32_t thread, size_t,
                                               void *variables, void (*copy)(void *, void *),
                                               int32_t ranSingle) {
  if (threadCount() == 1)
    return;
  if (ranSingle)
    __davit_publish(variables);
  __kmpc_barrier(location, thread);
  if (!ranSingle)
    copy(variables, __davit_published());
  __kmpc_barrier(location, thread);
}

} // extern "C"
} // namespace davit::device
