// The emulator's entry points. Kernels run one at a time, which a real GPU is also free to do.

#include "runtime-shims/simt/Interface.h"

#include "runtime-shims/simt/Grid.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace davit::device {
namespace {

uint64_t readSetting(const char *name, uint64_t fallback) {
  const char *text = std::getenv(name);
  if (!text || !*text)
    return fallback;
  uint64_t value = 0;
  const char *end = text + std::strlen(text);
  if (auto result = std::from_chars(text, end, value);
      result.ec == std::errc() && result.ptr == end)
    return value;
  std::fprintf(stderr, "simt: error: %s must be a whole number, not '%s'\n", name, text);
  std::_Exit(EXIT_FAILURE);
}

/// The last three variables have the same meanings and defaults as in libomptarget's CUDA plugin.
struct Settings {
  uint64_t seed = readSetting("DAVIT_SIMT_SEED", 0);
  uint64_t stackBytes = readSetting("LIBOMPTARGET_STACK_SIZE", defaultStackBytes);
  uint64_t maxTeams = readSetting("OMP_NUM_TEAMS", 0);
  uint64_t maxThreads = readSetting("OMP_TEAMS_THREAD_LIMIT", 0);
};

const Settings &settings() {
  static const Settings instance;
  return instance;
}

uint64_t limit(uint64_t value, int64_t most) {
  return most > 0 ? std::min<uint64_t>(value, most) : value;
}

/// Follows the CUDA plugin, except that by default there are 2 to 4 teams, not up to thousands.
simt::GridShape chooseShape(const Launch &launch) {
  const KernelEnvironment &kernel = *launch.environment;
  uint64_t threads = std::max(128, kernel.minThreads);
  if (launch.threadLimit)
    threads = limit(launch.threadLimit, maxBlockSize) + (kernel.isGeneric() ? warpSize : 0);
  threads = limit(limit(threads, maxBlockSize), kernel.maxThreads);
  threads = limit(threads, static_cast<int64_t>(settings().maxThreads));

  uint64_t teams = launch.teams ? launch.teams : 4;
  if (launch.tripCount) // The loop has suggested that many, and no clause demands them.
    teams = std::clamp<uint64_t>(teams, 2, 4);
  teams = limit(limit(teams, 1 << 16), static_cast<int64_t>(settings().maxTeams));
  return {static_cast<uint32_t>(teams), static_cast<uint32_t>(threads)};
}

std::mutex deviceMutex;
simt::Grid *grid = nullptr;
uint64_t launchCount = 0;

} // namespace

void __davit_simt_launch(const Launch *launch, const ImageLayout *layout, uint64_t frameBytes) {
  std::scoped_lock lock(deviceMutex);
  if (launchCount++ == 0 && !simt::knowsAllocations())
    std::fputs("simt: warning: OMPT is off or taken by another tool, so accesses to unmapped "
               "memory go unnoticed\n",
               stderr);
  // The driver enlarges the stack to what ptxas has counted.
  const uint64_t stackBytes = std::max(
      {settings().stackBytes, frameBytes, launch->provisions ? launch->provisions->stackBytes : 0});
  simt::Grid running(*launch, chooseShape(*launch), *layout, stackBytes,
                     settings().seed * 0x9e3779b97f4a7c15 + launchCount);
  grid = &running;
  running.run();
  grid = nullptr;
}

uint32_t __davit_simt_thread() { return grid->thread().id; }
uint32_t __davit_simt_block_size() { return grid->thread().block->threads.size(); }
uint32_t __davit_simt_block() { return grid->thread().block->id; }
uint32_t __davit_simt_grid_size() { return grid->size(); }
char *__davit_simt_team_memory() { return grid->thread().block->memory.front().bytes; }

bool __davit_simt_is_stack(const void *address) {
  return grid->thread().stackRange().contains({address, 1});
}

bool __davit_simt_is_team_shared(const void *address) {
  return grid->thread().block->memoryRange().contains({address, 1});
}

Provisions *__davit_simt_provisions() { return grid->provisions(); }

bool __davit_simt_barrier(Barrier reason, const Location *location) {
  return grid->barrier(reason, location);
}

void __davit_simt_retire() { grid->retire(); }

uint32_t __davit_simt_shuffle_down(uint32_t value, uint32_t distance, uint32_t lanes) {
  return grid->shuffleDown(value, distance, lanes);
}

void __davit_simt_await_write(const void *address) { grid->awaitWrite(address); }

void __davit_simt_access(const void *address, uint64_t bytes, uint64_t alignment, Access access) {
  grid->access(address, bytes, alignment, access);
}

int64_t __davit_simt_use_stack(int64_t bytes) { return grid->useStack(bytes); }
void __davit_simt_allow(void *address, size_t bytes) { grid->allow(address, bytes); }
void __davit_simt_forbid(void *address, size_t bytes) { grid->forbid(address, bytes); }

void __davit_simt_delay_faults(const uint64_t *count, uint64_t wanted) {
  grid->pendingOutput = {count, wanted};
}

uint64_t __davit_simt_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void __davit_simt_fail(const char *message) { grid->fail(message); }

} // namespace davit::device
