// What a kernel needs from its launch, and what the launch provides. The device link step writes a
// plan for each kernel, the map runtime meets it, and the kernel gets the result as its last
// argument.

#pragma once

#include <stdint.h>

namespace davit::device {

/// The symbol of a kernel's plan is the kernel's name with this suffix.
constexpr char planSuffix[] = ".plan";

struct KernelPlan {
  enum Flag : uint64_t {
    /// The kernel reads its `Provisions`. Without this flag it is passed null.
    TakesProvisions = 1,
    /// It takes an amount from the heap that only its run shows, beyond the sizes below.
    SizedAtRunTime = 2,
    Emulated = 4,
    /// What its Fortran needs from the host (see FortranProvisions.h).
    Prints = 1 << 8,
    Stops = 1 << 9,
    ReadsTypes = 1 << 10,
  };

  uint64_t flags;
  /// The threads of a team, unless the launch asks for another number.
  uint64_t threads;
  /// Bytes of the heap.
  uint64_t heapForThread, heapForTeam;
  /// A thread's stack frames along the deepest chain of calls, with each recursion counted once.
  uint64_t frameBytes;
  /// The stack that the launch must ask the driver for; 0 if ptxas can count it.
  uint64_t stackBytes;

  bool has(Flag flag) const { return flags & flag; }
  bool callsHost() const { return has(Prints) || has(Stops); }
  bool usesFortran() const { return callsHost() || has(ReadsTypes); }
};

/// Device memory that kernels allocate from: a bitmap with a bit for each unit, and then the units.
struct Heap {
  static constexpr uint64_t unitBytes = 128;
  /// Each block starts with its size, in a header that keeps the rest aligned.
  static constexpr uint64_t headerBytes = 16;
  static constexpr uint64_t unitsFor(uint64_t bytes) {
    return bytes / unitBytes + (bytes % unitBytes + headerBytes + unitBytes - 1) / unitBytes;
  }

  uint64_t *bitmap;
  char *memory;
  uint64_t units;
  /// How many units may be promised to teams at once.
  uint64_t quota;
  /// The units promised to running teams or left allocated by finished ones, and a flag.
  uint64_t promised;
  /// Where the next search of the whole heap begins.
  uint64_t cursor;
};

/// One for each device, in its memory. The host changes it only while no kernel uses it.
struct Provisions {
  Heap heap;
  /// The stack that each thread has at least.
  uint64_t stackBytes;
};

/// The size of the team-shared memory with which each of a team's two stacks starts.
/// Sixteen teams then fit the shared memory of any supported multiprocessor.
constexpr uint64_t fastStackBytes = 2048;
/// Blocks on such a stack and on the heap have this alignment.
constexpr uint64_t blockAlignment = 16;
/// `free` ignores an address this far into a block of the heap. That is where something lies that
/// generated code frees itself: a variable, or a block of a stack that has overflowed.
constexpr uint64_t unfreedOffset = blockAlignment;
/// The emulator leaves this gap after each block of a stack, to notice an overrun.
constexpr uint64_t emulatedGapBytes = 32;

/// CUDA's default size of a thread's stack, and its largest.
constexpr uint64_t defaultStackBytes = 1024, mostStackBytes = uint64_t{511} * 1024;
/// Stack that is kept free for what only ptxas knows of: spilled registers, and CUDA's own calls.
constexpr uint64_t stackMarginBytes = 2048;

/// The emulator stands for an H100, and runs a few of the teams that it would hold at once.
namespace emulated {
constexpr uint64_t memoryBytes = uint64_t{80} << 30;
constexpr uint64_t teamsOnHardware = 2112;
/// Enough to show races between teams, and few enough that the stacks stay in the cache.
constexpr uint64_t residentTeams = 4;
} // namespace emulated

} // namespace davit::device
