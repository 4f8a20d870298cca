// One launch of a kernel on the emulated GPU.
//
// Every GPU thread is a fiber, and all run on the launching thread. A few blocks are resident at a
// time. A seeded generator picks who runs next and for how many memory accesses, so a seed gives
// one order of threads, and the same one each time.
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
  device::Barrier reason = device::Barrier::Idle; ///< While at the barrier.
  const device::Location *location = nullptr;
  uint32_t shuffled = 0; ///< What it gives to a shuffle, and then what it gets.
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
  uint32_t unfinished = 0;
  uint32_t expectedAtBarrier = 0; ///< All threads but the retired.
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
  Grid(const device::Launch &launch, GridShape shape, size_t teamMemoryBytes, uint64_t seed);
  void run();

  // These act for the running thread.
  Thread &thread() const { return *running; }
  uint32_t size() const { return shape.blocks; }
  bool barrier(device::Barrier reason, const device::Location *location);
  void retire();
  uint32_t shuffleDown(uint32_t value, uint32_t distance, uint32_t lanes);
  void awaitWrite(const void *address);
  void access(const void *address, uint64_t bytes, uint64_t alignment, device::Access access);
  void forgetAllocations() { recent = {}; }
  [[noreturn]] void fail(const std::string &message) const { fail(*running, message); }

private:
  void startBlock();
  void finishThread();
  void suspend(Thread::State state);
  void wake(Thread &thread);
  void releaseBarrier(Block &block);
  void checkGlobalAccess(AddressRange range, device::Access access);
  std::string describeStrayAddress(AddressRange range) const;
  [[noreturn]] void reportDeadlock() const;
  [[noreturn]] void fail(const Thread &thread, const std::string &message) const;

  const device::Launch &launch;
  GridShape shape;
  size_t teamMemoryBytes;
  AddressRange image;
  bool checksHostMemory;

  uint32_t nextBlock = 0;
  std::list<Block> resident;
  std::vector<Thread *> runnable;
  std::unordered_multimap<const void *, Thread *> awaitingWrite;
  Thread *running = nullptr;
  boost::context::fiber scheduler;
  std::mt19937_64 random;
  uint64_t accessesLeft = 0; ///< Before the running thread must let others in.

  std::array<AddressRange, 8> recent; ///< Allocations that were accessed lately.
  size_t nextRecent = 0;
};

} // namespace davit::simt
