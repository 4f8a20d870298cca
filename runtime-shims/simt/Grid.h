// One launch of a kernel on the emulated GPU.
//
// Every GPU thread is a fiber, and all run on the launching thread. A few blocks are resident at a
// time. A seeded generator picks which thread runs next and for how many memory accesses, so one
// seed always gives the same interleaving.
#pragma once

#include "runtime-shims/simt/DeviceMemory.h"
#include "runtime-shims/simt/Interface.h"

#include <boost/context/fiber.hpp>

#include <array>
#include <list>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace davit::simt {

struct Block;

struct Thread {
  enum class State : uint8_t { Runnable, AtBarrier, InShuffle, AwaitingWrite, Retired, Finished };

  Block *block = nullptr;
  uint32_t id = 0;
  State state = State::Runnable;
  device::Barrier reason = device::Barrier::Idle; ///< Valid in the state `AtBarrier`.
  const device::Location *location = nullptr;
  uint32_t shuffled = 0; ///< The thread's input to a shuffle, and afterwards its result.
  int64_t stackUsed = 0; ///< What its frames would take on a GPU.
  boost::context::stack_context stack;
  boost::context::fiber fiber;

  AddressRange stackRange() const {
    return {static_cast<char *>(stack.sp) - stack.size, stack.size};
  }
};

struct Block {
  struct alignas(64) Line {
    char bytes[64];
  };

  uint32_t id = 0;
  std::vector<Thread> threads;
  std::vector<Line> memory;
  std::vector<char> isAllowed; ///< For each byte of `memory`.
  uint32_t unfinished = 0;
  uint32_t expectedAtBarrier = 0; ///< All threads except the retired ones.
  uint32_t atBarrier = 0;
  bool metInRegion = false; ///< The result of the last barrier.
  std::array<uint32_t, device::maxBlockSize / device::warpSize> inShuffle = {};

  AddressRange memoryRange() const { return {memory.data(), memory.size() * sizeof(Line)}; }
};

struct GridShape {
  uint32_t blocks;
  uint32_t threads;
};

class Grid {
public:
  Grid(const device::Launch &launch, GridShape shape, const device::ImageLayout &layout,
       uint64_t stackBytes, uint64_t seed);
  void run();

  // These act for the running thread.
  Thread &thread() const { return *running; }
  uint32_t size() const { return shape.blocks; }
  bool barrier(device::Barrier reason, const device::Location *location);
  void retire();
  uint32_t shuffleDown(uint32_t value, uint32_t distance, uint32_t lanes);
  void awaitWrite(const void *address);
  void access(const void *address, uint64_t bytes, uint64_t alignment, device::Access access);
  device::Provisions *provisions() const { return launch.provisions; }

  /// What the kernel has printed is written out once the host has raised `count` to `wanted`.
  struct {
    const uint64_t *count = nullptr;
    uint64_t wanted = 0;
  } pendingOutput;

  int64_t useStack(int64_t bytes);
  void allow(void *address, size_t bytes);
  void forbid(void *address, size_t bytes);
  [[noreturn]] void fail(const std::string &message) const { fail(*running, message); }

private:
  bool pollAgain();
  void startBlock();
  void finishThread();
  void suspend(Thread::State state);
  void wake(Thread &thread);
  void releaseBarrier(Block &block);
  std::string checkTeamAccess(AddressRange range) const;
  std::string checkGlobalAccess(AddressRange range);
  void checkAccess(AddressRange range, device::Access access);
  std::string describeStrayAddress(AddressRange range) const;
  [[noreturn]] void reportDeadlock() const;
  [[noreturn]] void fail(const Thread &thread, const std::string &message) const;

  const device::Launch &launch;
  GridShape shape;
  const device::ImageLayout &layout;
  uint64_t stackBytes;
  AddressRange image, heap;
  bool checksHostMemory;

  uint32_t nextBlock = 0;
  std::list<Block> resident;
  std::vector<Thread *> runnable;
  std::unordered_multimap<const void *, Thread *> awaitingWrite;
  bool hasProgressed = false; ///< Whether anything was written since the last `pollAgain`.
  Thread *running = nullptr;
  boost::context::fiber scheduler;
  std::mt19937_64 random;
  /// How many more accesses the running thread may make before it yields.
  uint64_t accessesLeft = 0;

  std::array<AddressRange, 8> recent; ///< A cache of the allocations that were accessed last.
  size_t nextRecent = 0;
};

} // namespace davit::simt
