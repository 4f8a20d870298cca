#include "runtime-shims/gpu/fortran/Sender.h"

namespace davit::fortran {
namespace {

using Word [[gnu::may_alias]] = uint64_t;

/// How many of the threads that wait for room ask the host. The bus could not bear them all.
constexpr uint64_t askingThreads = 32;
constexpr uint32_t shortPause = 1000, longPause = 50000; // nanoseconds

/// Always inlined, so as to be a part of the one step of `send`.
[[gnu::always_inline]] inline void awaitRoom(Channel &channel, uint64_t ticket) {
  for (;;) {
    const uint64_t consumed = __atomic_load_n(&channel.consumed, __ATOMIC_RELAXED);
    if (ticket < consumed + Ring::size)
      return;
    const bool isNext = ticket < consumed + Ring::size + askingThreads;
    const uint64_t latest = isNext ? static_cast<volatile uint64_t &>(channel.ring->consumed) : 0;
    if (latest > consumed)
      __atomic_fetch_max(&channel.consumed, latest, __ATOMIC_RELAXED);
    else
      hardware::awaitHost(isNext ? shortPause : longPause);
  }
}

/// The emulator runs this as one step. Otherwise the host's speed would change the threads' order.
[[gnu::noinline, clang::disable_sanitizer_instrumentation]] void
send(Channel &channel, const Packet::Contents &contents) {
  const uint64_t ticket = __atomic_fetch_add(&channel.nextTicket, 1, __ATOMIC_RELAXED);
  awaitRoom(channel, ticket);
  Packet &packet = channel.ring->packets[ticket % Ring::size];
  for (size_t i = 0; i < sizeof(contents) / sizeof(Word); ++i)
    reinterpret_cast<volatile Word *>(&packet.contents)[i] =
        reinterpret_cast<const Word *>(&contents)[i];
  hardware::hostFence();
  static_cast<volatile uint64_t &>(packet.stamp) = ticket + 1;
  hardware::delayFaults(channel.ring->shown, ticket + 1);
}

} // namespace

Statement *beginStatement(Channel &channel) {
  const uint32_t number = __atomic_fetch_add(&channel.nextStatement, 1, __ATOMIC_RELAXED);
  return reinterpret_cast<Statement *>(uintptr_t{number});
}

[[gnu::noinline]] void Sender::add(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (next.size == sizeof(next.bytes))
      flush();
    next.bytes[next.size++] = static_cast<const char *>(bytes)[i];
  }
}

void Sender::flush() {
  send(channel, next);
  next.size = 0;
}

} // namespace davit::fortran
