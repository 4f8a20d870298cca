// The OpenMP routines that read and set the execution environment.
//
// Each comes twice: for C and Fortran's `omp_lib`, and with a trailing underscore and arguments by
// reference, for Fortran callers without an interface.

#include "runtime-shims/gpu/State.h"

namespace davit::device {

/// libomptarget fills this in when it loads the image, and fixes the layout.
struct DeviceEnvironment {
  uint32_t debugKind;
  uint32_t deviceCount;
  uint32_t deviceNumber;
  uint32_t dynamicMemoryBytes;
  uint64_t clockFrequency;
  uint64_t indirectCallTable;
  uint64_t indirectCallTableSize;
  uint64_t hardwareParallelism;
};

extern "C" {

[[gnu::visibility("protected")]] DeviceEnvironment __omp_rtl_device_environment;

// Code lowered for the host calls these, and a kernel may contain a copy of such code.
int32_t __kmpc_bound_thread_num(const Location *) { return static_cast<int32_t>(threadNumber()); }
int32_t __kmpc_bound_num_threads(const Location *) { return static_cast<int32_t>(threadCount()); }

#define DAVIT_QUERY(name, value)                                                                   \
  int32_t name() { return static_cast<int32_t>(value); }                                           \
  int32_t name##_() { return name(); }

DAVIT_QUERY(omp_get_thread_num, threadNumber())
DAVIT_QUERY(omp_get_num_threads, threadCount())
DAVIT_QUERY(omp_get_team_num, hardware::block())
DAVIT_QUERY(omp_get_num_teams, hardware::gridSize())
DAVIT_QUERY(omp_get_max_teams, hardware::gridSize())
DAVIT_QUERY(omp_get_level, self().level)
DAVIT_QUERY(omp_get_active_level, self().regionSize > 1)
DAVIT_QUERY(omp_in_parallel, self().regionSize > 1)
DAVIT_QUERY(omp_get_max_threads, self().level ? 1 : team().requestedThreads)
DAVIT_QUERY(omp_get_thread_limit, team().threadLimit)
DAVIT_QUERY(omp_get_teams_thread_limit, team().threadLimit)
DAVIT_QUERY(omp_get_num_procs, team().threadLimit)
DAVIT_QUERY(omp_is_initial_device, 0)
DAVIT_QUERY(omp_get_device_num, __omp_rtl_device_environment.deviceNumber)
DAVIT_QUERY(omp_get_default_device, __omp_rtl_device_environment.deviceNumber)
DAVIT_QUERY(omp_get_num_devices, __omp_rtl_device_environment.deviceCount)
DAVIT_QUERY(omp_get_initial_device, __omp_rtl_device_environment.deviceCount)
DAVIT_QUERY(omp_get_dynamic, 0)
DAVIT_QUERY(omp_get_nested, 0)
DAVIT_QUERY(omp_get_max_active_levels, 1)
DAVIT_QUERY(omp_get_supported_active_levels, 1)
DAVIT_QUERY(omp_get_cancellation, 0)
DAVIT_QUERY(omp_get_max_task_priority, 0)
DAVIT_QUERY(omp_get_proc_bind, 0)
DAVIT_QUERY(omp_get_num_places, 0)
DAVIT_QUERY(omp_get_partition_num_places, 0)
DAVIT_QUERY(omp_get_place_num, -1)

int32_t omp_get_team_size(int32_t level) {
  if (level < 0 || level > self().level)
    return -1;
  return level == 1 ? self().regionSize : 1;
}

int32_t omp_get_ancestor_thread_num(int32_t level) {
  int32_t size = omp_get_team_size(level);
  return size > 1 ? static_cast<int32_t>(hardware::thread()) : size < 0 ? -1 : 0;
}

/// Inside a parallel region there is nothing to set: a nested region has one thread.
void omp_set_num_threads(int32_t count) {
  if (self().level == 0 && count > 0)
    team().requestedThreads = count;
}

void omp_set_schedule(uint32_t kind, int32_t chunk) {
  uint32_t plainKind = kind & ~(1U << 31);
  if (self().level == 0 && plainKind >= 1 && plainKind <= 4)
    teamShared<RuntimeSchedule>() = {kind, chunk};
}

void omp_get_schedule(uint32_t *kind, int32_t *chunk) {
  *kind = teamShared<RuntimeSchedule>().kind;
  *chunk = teamShared<RuntimeSchedule>().chunk;
}

// OpenMP lets these do nothing here: team sizes are never adjusted, and only one level is active.
void omp_set_dynamic(int32_t) {}
void omp_set_nested(int32_t) {}
void omp_set_max_active_levels(int32_t) {}

double omp_get_wtick() { return 1e-9; }
double omp_get_wtime() { return static_cast<double>(hardware::nanoseconds()) * omp_get_wtick(); }

int32_t omp_get_team_size_(const int32_t *level) { return omp_get_team_size(*level); }
int32_t omp_get_ancestor_thread_num_(const int32_t *level) {
  return omp_get_ancestor_thread_num(*level);
}
void omp_set_num_threads_(const int32_t *count) { omp_set_num_threads(*count); }
void omp_set_schedule_(const uint32_t *kind, const int32_t *chunk) {
  omp_set_schedule(*kind, *chunk);
}
void omp_get_schedule_(uint32_t *kind, int32_t *chunk) { omp_get_schedule(kind, chunk); }
void omp_set_dynamic_(const int32_t *) {}
void omp_set_nested_(const int32_t *) {}
void omp_set_max_active_levels_(const int32_t *) {}
double omp_get_wtick_() { return omp_get_wtick(); }
double omp_get_wtime_() { return omp_get_wtime(); }

} // extern "C"
} // namespace davit::device
