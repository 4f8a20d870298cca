// The machine that the mock driver describes, as the MOCK_CUDA_* variables set it, and the log.

#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

/// Begins the definition of one of the driver's functions.
#define DRIVER_FUNCTION extern "C" [[gnu::visibility("default")]] mock::Result

namespace mock {

/// The driver's `CUresult`.
enum Result : int { // NOLINT(performance-enum-size)
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  InvalidPtx = 218,
  NotFound = 500,
  OutOfResources = 701,
  NotSupported = 801,
};

// Every GPU has these figures of an H100.
inline constexpr int multiprocessors = 132, warpSize = 32, threadsPerBlock = 1024;
inline constexpr int threadsPerMultiprocessor = 2048, blocksPerMultiprocessor = 32;
inline constexpr int registersPerMultiprocessor = 65536;
inline constexpr int sharedBytesPerBlock = 48 << 10, sharedBytesPerMultiprocessor = 228 << 10;

/// A GPU. Its address is the handle of its primary context.
struct Gpu {
  int number;
  /// 90 for sm_90.
  int architecture;
  /// How often the primary context is retained.
  int users = 0;
  /// In the order of `CUlimit`.
  enum Limit : uint8_t { Stack, Printf, Heap, LimitCount };
  size_t limits[LimitCount] = {1024, 1 << 20, 8 << 20};
  size_t allocated = 0;

  size_t freeBytes() const;
};

struct Machine {
  std::vector<Gpu> gpus;
  /// 12040 for the driver of CUDA 12.4.
  int version;
  /// The size of each GPU's memory.
  size_t memory;

  struct Allocation {
    size_t size;
    Gpu *owner;
  };
  std::map<char *, Allocation> allocations;
  /// Guards `allocations`, and each GPU's count of them.
  std::mutex lock;
};

Machine &machine();

/// The GPU whose context is current in this thread, or null.
Gpu *currentGpu();

/// Zeroed memory that counts as the GPU's, or null if it has no room.
char *allocate(Gpu &gpu, size_t size);
Result release(char *address);

/// The error that MOCK_CUDA_FAIL, a list such as "cuInit=803", gives this function.
Result injectedError(const std::string &function);

/// Appends a line to the file that MOCK_CUDA_LOG names.
[[gnu::format(printf, 1, 2)]] void record(const char *format, ...);

} // namespace mock
