// The entry point for a target construct with `nowait`, in code that is compiled for a GPU.

#pragma once

#include <cstdint>

namespace davit::maps {

struct Dependence;

/// Creates a task that calls `run` with a copy of the captures. If the device exists, a worker
/// thread makes that call, so that no thread of the team has to wait for the device.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __davit_defer(void *where, int32_t thread, int64_t device, void (*run)(void *),
                              const void *captures, int64_t size, int64_t alignment, int32_t count,
                              Dependence *dependences);

} // namespace davit::maps
