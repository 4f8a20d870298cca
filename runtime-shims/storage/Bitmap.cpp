// Finds runs of free units in the heap, without a lock. A thread claims a run by setting its bits
// word by word, and takes them back if it meets one that was set already.

#include "runtime-shims/storage/Team.h"

namespace davit::device::storage {
namespace {

constexpr uint64_t wordBits = 64;
// The quota keeps a quarter of the lower half free, so this many probes almost never all fail.
constexpr uint32_t mostProbes = 64;
// The first probes keep the blocks of a team together, which leaves long runs free for others.
constexpr uint32_t orderlyProbes = 16;

uint64_t nextWordStart(uint64_t unit) { return (unit | (wordBits - 1)) + 1; }
uint64_t &wordOf(uint64_t unit) { return heap().bitmap[unit / wordBits]; }

/// The bits, in the word of `first`, of the units from there up to `end`.
uint64_t maskOf(uint64_t first, uint64_t end) {
  const uint64_t count = end - first;
  return (count < wordBits ? (uint64_t{1} << count) - 1 : ~uint64_t{0}) << first % wordBits;
}

void clear(uint64_t &word, uint64_t mask) { __atomic_fetch_and(&word, ~mask, __ATOMIC_RELAXED); }

bool claim(uint64_t first, uint64_t units) {
  for (uint64_t unit = first, end = first + units; unit < end; unit = nextWordStart(unit)) {
    const uint64_t mask = maskOf(unit, end);
    const uint64_t taken = __atomic_fetch_or(&wordOf(unit), mask, __ATOMIC_RELAXED) & mask;
    if (taken) {
      clear(wordOf(unit), mask & ~taken);
      releaseUnits(first, unit - first);
      return false;
    }
  }
  return true;
}

/// Tries each run that starts from `first` on and before `limit`.
uint64_t claimFirstFit(uint64_t first, uint64_t limit, uint64_t units) {
  for (uint64_t unit = first; first < limit && first + units <= heap().units;) {
    if (unit >= first + units) {
      if (claim(first, units))
        return first;
      unit = first;
    } else if (const uint64_t used = load(wordOf(unit)) & maskOf(unit, first + units)) {
      unit = first = nextWordStart(unit) - __builtin_clzll(used);
    } else {
      unit = nextWordStart(unit);
    }
  }
  return noUnit;
}

uint32_t scramble(uint64_t value) {
  value *= 0x9e3779b97f4a7c15; // 2^64 divided by the golden ratio
  return uint32_t(((value ^ value >> 29) * 0x9e3779b97f4a7c15) >> 32);
}

} // namespace

uint64_t claimByProbing(uint64_t units) {
  // 32-bit division is far cheaper on a GPU, and is enough for a heap of 512 GB.
  const uint32_t places = uint32_t(heap().units / 2) / uint32_t(units);
  for (uint32_t probe = 0; probe < mostProbes && places > 0; ++probe) {
    const uint64_t salt = probe < orderlyProbes ? 0 : load(team().held) << 32;
    const uint32_t row = probe == 0
                             ? hardware::block()
                             : scramble(salt + uint64_t{hardware::block()} * mostProbes + probe);
    const uint64_t first = (row * hardware::blockSize() + hardware::thread()) % places * units;
    if (claim(first, units))
      return first;
  }
  return noUnit;
}

uint64_t claimBySearching(uint64_t units) {
  const uint64_t start = add(heap().cursor, units) % heap().units;
  const uint64_t first = claimFirstFit(start, heap().units, units);
  return first != noUnit ? first : claimFirstFit(0, start, units);
}

void releaseUnits(uint64_t first, uint64_t units) {
  for (uint64_t unit = first, end = first + units; unit < end; unit = nextWordStart(unit))
    clear(wordOf(unit), maskOf(unit, end));
}

} // namespace davit::device::storage
