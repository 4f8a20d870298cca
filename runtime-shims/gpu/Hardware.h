// The platform layer: all that differs between an NVIDIA GPU and the SIMT emulator.
//
// It needs sm_70 or later, where the threads of a warp make progress independently: they may spin
// on a lock that a neighbour holds, and reach one barrier from different places in the code.
#pragma once

#include "runtime-shims/simt/Interface.h"

namespace davit::device {

/// The thread block's single, uninitialized `T` in team-shared memory. It takes space only in
/// kernels that can reach a use of it.
template <class T> T &teamShared() {
  [[clang::loader_uninitialized]] static T [[clang::address_space(3)]] storage;
  return *(T *)&storage; // NOLINT: only this kind of cast changes the address space
}

} // namespace davit::device

namespace davit::device::hardware {

#ifdef __NVPTX__

extern "C" {
void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                  size_t characterSize);
bool barrierOr(uint32_t barrier, bool vote) __asm__("llvm.nvvm.barrier.cta.red.or.all");
}

inline uint32_t thread() { return __nvvm_read_ptx_sreg_tid_x(); }
inline uint32_t blockSize() { return __nvvm_read_ptx_sreg_ntid_x(); }
inline uint32_t block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
inline uint32_t gridSize() { return __nvvm_read_ptx_sreg_nctaid_x(); }
inline bool isStack(const void *address) { return __nvvm_isspacep_local(address); }
inline bool isTeamShared(const void *address) { return __nvvm_isspacep_shared(address); }
inline bool seemsAlone() {
  uint32_t lanes = 0;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes == 1;
}
inline int64_t stackDepth() {
  volatile char marker = 0;
  return -reinterpret_cast<intptr_t>(&marker);
}

inline void alignedBarrier() { __syncthreads(); }
inline bool barrier(Barrier reason, const Location * = nullptr) {
  return barrierOr(0, reason == Barrier::Region);
}
inline void retire() {}

inline uint32_t shuffleDown(uint32_t value, uint32_t distance, uint32_t lanes) {
  uint32_t mask = ~0U >> (warpSize - lanes);
  return __nvvm_shfl_sync_down_i32(mask, static_cast<int>(value), static_cast<int>(distance),
                                   warpSize - 1);
}
inline void awaitWrite(const void *, uint32_t nanoseconds) {
  __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}

inline void teamFence() { __nvvm_membar_cta(); }
inline void deviceFence() { __nvvm_membar_gl(); }
inline void hostFence() { __nvvm_membar_sys(); }
inline void awaitHost(uint32_t nanoseconds) { awaitWrite(nullptr, nanoseconds); }
inline void delayFaults(const uint64_t &, uint64_t) {}

constexpr size_t gapBytes = 0;
inline void allow(void *, size_t) {}
inline void forbid(void *, size_t) {}

inline uint64_t nanoseconds() { return __nvvm_read_ptx_sreg_globaltimer(); }
[[noreturn]] inline void fail(const char *message) {
  __assertfail(message, "davit", 0, "device runtime", 1);
  __builtin_trap();
}

#else

inline uint32_t thread() { return __davit_simt_thread(); }
inline uint32_t blockSize() { return __davit_simt_block_size(); }
inline uint32_t block() { return __davit_simt_block(); }
inline uint32_t gridSize() { return __davit_simt_grid_size(); }
inline bool isStack(const void *address) { return __davit_simt_is_stack(address); }
inline bool isTeamShared(const void *address) { return __davit_simt_is_team_shared(address); }
/// A guess: whether the caller runs team-level code, and so no other thread does the same.
inline bool seemsAlone() { return thread() % warpSize == 0; }
/// Grows as the thread's stack does. Only differences have a meaning.
inline int64_t stackDepth() { return __davit_simt_use_stack(0); }

/// A barrier that every thread of the block reaches at the same place in the code.
inline void alignedBarrier() { __davit_simt_barrier(Barrier::Team, nullptr); }
/// A barrier that threads may reach from anywhere. True if any passed `Barrier::Region`.
inline bool barrier(Barrier reason, const Location *location = nullptr) {
  return __davit_simt_barrier(reason, location);
}
inline void retire() { __davit_simt_retire(); }

inline uint32_t shuffleDown(uint32_t value, uint32_t distance, uint32_t lanes) {
  return __davit_simt_shuffle_down(value, distance, lanes);
}
/// Yields to other threads in a loop that polls `address`. May return before the value changes.
inline void awaitWrite(const void *address, uint32_t) { __davit_simt_await_write(address); }

/// These order the caller's accesses as its team sees them, or as all teams do.
inline void teamFence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void deviceFence() { teamFence(); }
/// The same as the host sees them.
inline void hostFence() { __atomic_thread_fence(__ATOMIC_RELEASE); }
/// Pauses in a loop that polls the host. In the emulator no other thread runs meanwhile.
extern "C" int usleep(uint32_t microseconds);
inline void awaitHost(uint32_t nanoseconds) { usleep(nanoseconds / 1000); }
/// Has the emulator, which would abort at once, wait at a fault until the host's count is reached.
inline void delayFaults(const uint64_t &count, uint64_t wanted) {
  __davit_simt_delay_faults(&count, wanted);
}

/// An allocator leaves this gap between blocks, and tells which bytes the program may touch.
constexpr size_t gapBytes = emulatedGapBytes;
inline void allow(void *address, size_t bytes) { __davit_simt_allow(address, bytes); }
inline void forbid(void *address, size_t bytes) { __davit_simt_forbid(address, bytes); }

inline uint64_t nanoseconds() { return __davit_simt_nanoseconds(); }
[[noreturn]] inline void fail(const char *message) { __davit_simt_fail(message); }

#endif

/// Yields while `word` has the value `seen`. May return before it changes.
template <class T> void awaitChange(const T &word, T seen, uint32_t nanoseconds) {
  if (__atomic_load_n(&word, __ATOMIC_RELAXED) == seen)
    awaitWrite(&word, nanoseconds);
}

} // namespace davit::device::hardware
