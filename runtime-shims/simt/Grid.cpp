// Scheduling the threads of a launch, and making them meet at barriers and shuffles.

#include "runtime-shims/simt/Grid.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace davit::simt {
namespace {

using boost::context::fiber;
using boost::context::stack_context;
using device::Barrier;
using device::warpSize;

// `useStack` enforces a GPU's limit. This leaves room for larger frames, and for the emulator's
// own.
constexpr size_t fiberBytes = 2 * device::mostStackBytes + 38 * 1024UL;

/// Lends out stacks, which are kept from launch to launch. Launches never overlap.
struct StackPool {
  static std::vector<stack_context> &spare() {
    static auto *stacks = new std::vector<stack_context>;
    return *stacks;
  }

  static stack_context allocate() {
    if (spare().empty())
      return boost::context::protected_fixedsize_stack(fiberBytes).allocate();
    stack_context stack = spare().back();
    spare().pop_back();
    return stack;
  }

  static void deallocate(stack_context &stack) { spare().push_back(stack); }
};

} // namespace

Grid::Grid(const device::Launch &launch, GridShape shape, const device::ImageLayout &layout,
           uint64_t stackBytes, uint64_t seed)
    : launch(launch), shape(shape), layout(layout), stackBytes(stackBytes),
      image(findImage(launch.environment)),
      checksHostMemory(!launch.seesHostMemory && knowsAllocations()), random(seed) {
  if (const device::Provisions *given = launch.provisions)
    heap = {given->heap.memory, given->heap.units * device::Heap::unitBytes};
}

void Grid::run() {
  while (nextBlock < shape.blocks || !resident.empty()) {
    while (nextBlock < shape.blocks && resident.size() < device::emulated::residentTeams)
      startBlock();
    if (runnable.empty() && !pollAgain())
      reportDeadlock();

    // Short turns expose races between a read and its write. Long ones let a thread get far ahead.
    uint64_t dice = random();
    accessesLeft = 1 + (dice >> 1) % (dice & 1 ? 4 : 256);
    std::swap(runnable[(dice >> 32) % runnable.size()], runnable.back());
    running = runnable.back();
    runnable.pop_back();
    running->fiber = std::move(running->fiber).resume();
    if (!running->fiber)
      finishThread();
  }
}

// On a GPU, waiting threads poll, and so also notice a change of something other than the word that
// they watch. They get that chance here, for as long as it leads to anything.
bool Grid::pollAgain() {
  if (!std::exchange(hasProgressed, false))
    return false;
  for (Block &block : resident)
    for (Thread &thread : block.threads)
      if (thread.state == Thread::State::AwaitingWrite)
        wake(thread);
  awaitingWrite.clear();
  return !runnable.empty();
}

void Grid::startBlock() {
  Block &block = resident.emplace_back();
  block.id = nextBlock++;
  block.unfinished = block.expectedAtBarrier = shape.threads;
  block.memory.resize(layout.teamMemoryBytes / sizeof(Block::Line) + 1);
  // Hardware does not clear this memory. All ones shows misuse: a NaN, or an invalid pointer.
  std::memset(block.memory.data(), 0xff, block.memory.size() * sizeof(Block::Line));
  block.isAllowed.resize(block.memory.size() * sizeof(Block::Line));
  for (const auto [offset, bytes] : std::span(layout.variables, layout.variableCount))
    std::memset(&block.isAllowed[offset], 1, bytes);
  block.threads.resize(shape.threads);
  for (uint32_t id = 0; id < shape.threads; ++id) {
    Thread &thread = block.threads[id];
    thread.block = &block;
    thread.id = id;
    thread.stack = StackPool::allocate();
    boost::context::preallocated stack(thread.stack.sp, thread.stack.size, thread.stack);
    thread.fiber = fiber(std::allocator_arg, stack, StackPool(), [this](fiber &&caller) {
      scheduler = std::move(caller);
      launch.kernel(launch.arguments);
      return std::move(scheduler);
    });
    runnable.push_back(&thread);
  }
}

void Grid::finishThread() {
  Block *block = running->block;
  if (running->state != Thread::State::Retired)
    running->state = Thread::State::Finished;
  running->stack = {};
  if (--block->unfinished == 0)
    resident.remove_if([block](const Block &other) { return &other == block; });
}

void Grid::suspend(Thread::State state) {
  running->state = state;
  fiber caller = std::move(scheduler).resume();
  scheduler = std::move(caller);
}

void Grid::wake(Thread &thread) {
  thread.state = Thread::State::Runnable;
  runnable.push_back(&thread);
}

bool Grid::barrier(Barrier reason, const device::Location *location) {
  Block &block = *running->block;
  running->reason = reason;
  running->location = location;
  running->state = Thread::State::AtBarrier;
  if (++block.atBarrier == block.expectedAtBarrier)
    releaseBarrier(block);
  suspend(running->state);
  return block.metInRegion;
}

void Grid::retire() {
  Block &block = *running->block;
  running->state = Thread::State::Retired;
  if (--block.expectedAtBarrier == block.atBarrier)
    releaseBarrier(block);
}

/// If threads have arrived for different reasons, none is released, and a deadlock is reported.
void Grid::releaseBarrier(Block &block) {
  Barrier reason = Barrier::Idle;
  for (const Thread &thread : block.threads) {
    if (thread.state != Thread::State::AtBarrier || thread.reason == Barrier::Idle)
      continue;
    if (reason != Barrier::Idle && reason != thread.reason)
      return;
    reason = thread.reason;
  }
  block.atBarrier = 0;
  block.metInRegion = reason == Barrier::Region;
  for (Thread &thread : block.threads)
    if (thread.state == Thread::State::AtBarrier)
      wake(thread);
}

uint32_t Grid::shuffleDown(uint32_t value, uint32_t distance, uint32_t lanes) {
  uint32_t warp = running->id / warpSize;
  uint32_t &arrived = running->block->inShuffle[warp];
  running->shuffled = value;
  running->state = Thread::State::InShuffle;
  if (++arrived == lanes) {
    arrived = 0;
    Thread *lane = &running->block->threads[size_t{warp} * warpSize];
    for (uint32_t i = 0; i < lanes; ++i) {
      lane[i].shuffled = i + distance < lanes ? lane[i + distance].shuffled : ~0U;
      wake(lane[i]);
    }
  }
  suspend(running->state);
  return running->shuffled;
}

void Grid::awaitWrite(const void *address) {
  awaitingWrite.emplace(address, running);
  suspend(Thread::State::AwaitingWrite);
}

void Grid::access(const void *address, uint64_t bytes, uint64_t alignment, device::Access access) {
  using device::Access;
  AddressRange range(address, bytes);
  if (bytes == 0)
    return;
  if (range.begin & (alignment - 1))
    fail("misaligned access: it needs a multiple of " + std::to_string(alignment) + " bytes");
  if (running->stackRange().contains(range)) {
    if (access == Access::AtomicRead || access == Access::AtomicWrite)
      fail("atomic operation on the thread's own stack, which a GPU refuses");
    return;
  }
  if (--accessesLeft == 0) {
    wake(*running);
    suspend(Thread::State::Runnable);
  }
  checkAccess(range, access);
  hasProgressed |= access == Access::Write || access == Access::AtomicWrite;

  // Waking waiters before the write is safe: no other thread runs until this one has written.
  if (awaitingWrite.empty() || access == Access::Read || access == Access::AtomicRead)
    return;
  auto [first, last] = awaitingWrite.equal_range(address);
  for (auto waiter = first; waiter != last; ++waiter)
    wake(*waiter->second);
  awaitingWrite.erase(first, last);
}

} // namespace davit::simt
