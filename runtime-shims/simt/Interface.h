// The calls from GPU code into the SIMT emulator, which stand in for the hardware's instructions.
//
// The device runtime (gpu/Hardware.h) and the code that the compiler adds to a `simt` image call
// these functions. Only `__davit_simt_launch` is called from outside a kernel.
#pragma once

#include "runtime-shims/Plan.h"

#include <stddef.h>
#include <stdint.h>

namespace davit::device {

constexpr uint32_t warpSize = 32;
constexpr uint32_t maxBlockSize = 1024;

/// What libomptarget reads from `NAME_kernel_environment` to size a launch. LLVM fixes the layout.
struct KernelEnvironment {
  uint8_t usesGenericStateMachine;
  uint8_t mayNestParallel;
  uint8_t mode;
  int32_t minThreads;
  int32_t maxThreads;
  int32_t minTeams;
  int32_t maxTeams;
  int32_t reductionDataSize;
  int32_t reductionBufferLength;
  const void *location;
  const void *dynamicEnvironment;

  bool isGeneric() const { return mode == 1; }
  bool isSpmd() const { return mode == 2; }
};
static_assert(sizeof(KernelEnvironment) == 48);

/// libomp's `ident_t`. `source` reads ";file;function;line;column;;".
struct Location {
  int32_t reserved[4];
  const char *source;
};

/// Why a thread waits at its block's barrier. All threads but the idle ones must give one reason.
enum class Barrier : uint32_t {
  Team,   ///< Team-level code: a guard, or the start of a parallel region.
  Region, ///< A barrier inside a parallel region.
  Join,   ///< The end of a parallel region.
  Idle,   ///< The thread has no part in the running parallel region.
};

enum class Access : uint32_t { Read, Write, AtomicRead, AtomicWrite };

/// One launch. `teams`, `threadLimit` and `tripCount` are the host's requests; 0 means none.
struct Launch {
  const char *name;
  const KernelEnvironment *environment;
  void (*kernel)(void *arguments);
  void *arguments;
  uint64_t teams;
  uint64_t threadLimit;
  uint64_t tripCount;
  uint64_t seesHostMemory; ///< Nonzero under `requires unified_shared_memory`.
  Provisions *provisions;
};

/// What the device link step adds to a launch.
struct ImageLayout {
  struct Variable {
    uint64_t offset, bytes;
  };
  uint64_t teamMemoryBytes;
  /// The variables in team-shared memory. Gaps lie between them.
  uint64_t variableCount;
  const Variable *variables;
};

extern "C" {
void __davit_simt_launch(const Launch *launch, const ImageLayout *layout, uint64_t frameBytes);

[[gnu::const]] uint32_t __davit_simt_thread();
[[gnu::const]] uint32_t __davit_simt_block_size();
[[gnu::const]] uint32_t __davit_simt_block();
[[gnu::const]] uint32_t __davit_simt_grid_size();
[[gnu::const]] char *__davit_simt_team_memory();
[[gnu::const]] bool __davit_simt_is_stack(const void *address);
[[gnu::const]] bool __davit_simt_is_team_shared(const void *address);
[[gnu::const]] Provisions *__davit_simt_provisions();

/// Waits for the block. True if the threads met at a `Barrier::Region`.
bool __davit_simt_barrier(Barrier reason, const Location *location);
/// Excludes the calling thread from later barriers, so that it may leave the kernel early.
void __davit_simt_retire();
/// The `value` of the thread `distance` lanes up. The first `lanes` of the warp all call this.
uint32_t __davit_simt_shuffle_down(uint32_t value, uint32_t distance, uint32_t lanes);
/// Suspends the calling thread until another writes to `address`.
void __davit_simt_await_write(const void *address);
/// Comes before each load and store: checks it, and may let other threads run first.
void __davit_simt_access(const void *address, uint64_t bytes, uint64_t alignment, Access access);

/// Counts a frame as a GPU would, when it begins and, negated, when it ends. Returns the total.
int64_t __davit_simt_use_stack(int64_t bytes);
/// The bytes, of the heap or of team-shared memory, become a block or cease to be one.
void __davit_simt_allow(void *address, size_t bytes);
void __davit_simt_forbid(void *address, size_t bytes);

/// A fault is not reported before the host has raised `count` to `wanted`.
void __davit_simt_delay_faults(const uint64_t *count, uint64_t wanted);
uint64_t __davit_simt_nanoseconds();
[[noreturn]] void __davit_simt_fail(const char *message);
}

} // namespace davit::device
