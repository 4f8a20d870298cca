// Detects and reports what would fail on a real GPU. Every fault ends the program.

#include "runtime-shims/simt/Grid.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <unistd.h>

namespace davit::simt {
namespace {

using device::Barrier;

/// " at file:line", or nothing if the location is not known.
std::string describe(const device::Location *location) {
  std::istringstream fields(location ? location->source : "");
  std::array<std::string, 4> field; // nothing, file, function, line
  for (std::string &next : field)
    std::getline(fields, next, ';');
  return field[3].empty() || field[3] == "0" ? "" : " at " + field[1] + ":" + field[3];
}

std::string describe(const Thread &thread) {
  if (thread.state == Thread::State::Finished)
    return "has left the kernel";
  if (thread.state == Thread::State::InShuffle)
    return "waits for its warp in a reduction";
  if (thread.state == Thread::State::AwaitingWrite)
    return "waits for a lock or for its turn";
  if (thread.reason == Barrier::Region)
    return "waits at the barrier" + describe(thread.location);
  if (thread.reason == Barrier::Join)
    return "has left the parallel region";
  return "waits in team-level code";
}

bool takesPart(const Thread &thread) {
  bool isIdle = thread.state == Thread::State::AtBarrier && thread.reason == Barrier::Idle;
  return !isIdle && thread.state != Thread::State::Retired;
}

/// A thread that waits at a barrier, preferring the innermost kind of barrier; null if none waits.
const Thread *findWaiter(const Block &block) {
  for (Barrier reason : {Barrier::Region, Barrier::Join, Barrier::Team})
    for (const Thread &thread : block.threads)
      if (thread.state == Thread::State::AtBarrier && thread.reason == reason)
        return &thread;
  return nullptr;
}

} // namespace

int64_t Grid::useStack(int64_t bytes) {
  running->stackUsed += bytes;
  if (running->stackUsed > int64_t(stackBytes))
    fail("stack overflow: the launch gives each thread " + std::to_string(stackBytes) + " bytes");
  return running->stackUsed;
}

void Grid::allow(void *address, size_t bytes) {
  const AddressRange range(address, bytes), shared = running->block->memoryRange();
  std::memset(address, 0xff, bytes);
  if (shared.contains(range))
    std::memset(&running->block->isAllowed[range.begin - shared.begin], 1, bytes);
  else if (heap.contains(range))
    addHeapBlock(range);
}

void Grid::forbid(void *address, size_t bytes) {
  const AddressRange range(address, bytes), shared = running->block->memoryRange();
  if (shared.contains(range)) {
    std::memset(&running->block->isAllowed[range.begin - shared.begin], 0, bytes);
  } else if (heap.contains(range)) {
    removeHeapBlock(range.begin);
    recent = {};
  }
}

// These two say what is wrong with an access, if anything is.

std::string Grid::checkTeamAccess(AddressRange range) const {
  const Block &block = *running->block;
  const char *first = &block.isAllowed[range.begin - block.memoryRange().begin];
  return std::memchr(first, 0, range.end - range.begin) ? "outside every team-shared variable" : "";
}

std::string Grid::checkGlobalAccess(AddressRange range) {
  const bool isOnHeap = heap.begin <= range.begin && range.begin < heap.end;
  const auto holdsIt = [&](const AddressRange &known) { return known.contains(range); };
  if (holdsIt(image) || std::ranges::any_of(recent, holdsIt))
    return "";
  std::optional<AddressRange> allocation =
      isOnHeap ? findHeapBlock(range.begin) : findAllocation(range.begin);
  if (!allocation)
    return isOnHeap ? "in a part of the heap that is not allocated" : describeStrayAddress(range);
  if (!isOnHeap && allocation->contains(heap)) // Its bitmap comes first.
    allocation->end = heap.begin;
  if (!holdsIt(*allocation))
    return "past the end of a device allocation";
  recent[nextRecent++ % recent.size()] = *allocation;
  return "";
}

void Grid::checkAccess(AddressRange range, device::Access access) {
  const std::string fault = running->block->memoryRange().contains(range)
                                ? checkTeamAccess(range)
                                : checkGlobalAccess(range);
  if (fault.empty())
    return;
  bool isRead = access == device::Access::Read || access == device::Access::AtomicRead;
  std::ostringstream message;
  message << (isRead ? "read" : "write") << " of " << range.end - range.begin << " bytes at 0x"
          << std::hex << range.begin << ", " << fault;
  fail(message.str());
}

/// What is wrong with an address outside all device allocations; empty if nothing is.
std::string Grid::describeStrayAddress(AddressRange range) const {
  for (const Block &block : resident) {
    if (block.memoryRange().contains(range))
      return "in the shared memory of team " + std::to_string(block.id);
    for (const Thread &thread : block.threads)
      if (thread.stackRange().contains(range))
        return "on the stack of another thread (team " + std::to_string(block.id) + ", thread " +
               std::to_string(thread.id) + ")";
  }
  constexpr uintptr_t firstPageEnd = 4096;
  if (range.begin < firstPageEnd)
    return "through a null pointer";
  return checksHostMemory ? "in memory that is not mapped to the device" : "";
}

void Grid::reportDeadlock() const {
  const Block &block = resident.front();
  const Thread *waiter = findWaiter(block);
  for (const Thread &thread : block.threads)
    if (thread.state == Thread::State::AwaitingWrite)
      fail(thread, "deadlock: this thread " + describe(thread) + ", and no thread can run");
  for (const Thread &thread : block.threads) {
    bool waitsToo = waiter && thread.state == waiter->state && thread.reason == waiter->reason;
    if (waiter && takesPart(thread) && !waitsToo)
      fail(thread, "not all threads reach a barrier: this thread " + describe(thread) +
                       ", while thread " + std::to_string(waiter->id) + " " + describe(*waiter));
  }
  fail(block.threads.front(), "deadlock: no thread can run");
}

void Grid::fail(const Thread &thread, const std::string &message) const {
  // The wait has a limit, since the host's output may be blocked.
  const auto [count, wanted] = pendingOutput;
  for (int left = 5000; count && __atomic_load_n(count, __ATOMIC_ACQUIRE) < wanted && left; --left)
    usleep(1000);
  std::fflush(stdout);
  std::fprintf(stderr, "simt: error: kernel %s, team %" PRIu32 ", thread %" PRIu32 ": %s\n",
               launch.name, thread.block->id, thread.id, message.c_str());
  std::abort();
}

} // namespace davit::simt
