// Decides how many teams use the heap at once, so that it serves any number of them.
//
// A team may allocate only what it has been promised, and all promises together stay within a
// quota. A team that wants more waits for others to end. Since waiting teams may hold memory, they
// could all wait for each other. So one team at a time is privileged: it ignores the quota, has the
// heap's upper half to itself, and therefore ends. A team that holds a lock does not wait either,
// because the privileged team may need that lock.

#include "runtime-shims/storage/Team.h"

namespace davit::device {
namespace storage {
namespace {

/// The flag in `Heap::promised`. With both in one word, a waiting team has one thing to watch.
constexpr uint64_t privilegeTaken = uint64_t{1} << 63;
constexpr uint32_t pause = 4000; // nanoseconds

bool mayIgnoreQuota() { return load(team().isPrivileged) || load(team().locks) > 0; }

/// Waits until it has taken that many units of the quota. False if the team may ignore it instead.
bool takeQuota(uint64_t units) {
  while (!mayIgnoreQuota()) {
    const uint64_t state = load(heap().promised);
    if ((state & ~privilegeTaken) + units <= heap().quota) {
      // An addition cannot fail, as thousands of exchanges at once would.
      if ((add(heap().promised, units) & ~privilegeTaken) + units <= heap().quota)
        return true;
      add(heap().promised, -units);
    } else if (state & privilegeTaken) {
      hardware::awaitChange(heap().promised, state, pause);
    } else if (replace(heap().promised, state, state | privilegeTaken)) {
      hardware::deviceFence(); // See `settle`.
      store(heap().cursor, heap().units / 2);
      store(team().isPrivileged, 1U);
    }
  }
  return false;
}

/// Has one thread of the team at a time call `ask`, until `isDone`.
template <class Test, class Ask> void askUntil(Test isDone, Ask ask) {
  while (!isDone()) {
    if (load(team().isAsking) || !replace(team().isAsking, 0U, 1U)) {
      hardware::awaitChange(team().isAsking, 1U, pause / 8);
      continue;
    }
    hardware::teamFence();
    if (!isDone())
      ask();
    hardware::teamFence();
    store(team().isAsking, 0U);
  }
}

void promise(int64_t units) {
  if (!takeQuota(units))
    add(heap().promised, uint64_t(units));
  add(team().promised, units);
}

} // namespace

void admit(int64_t units) {
  // The threads of a team mostly do the same. Promising for all at once keeps the quota from being
  // spread over many teams of which none has enough.
  const int64_t likely = hardware::seemsAlone() ? units : units * hardware::blockSize();
  const int64_t held = add(team().held, units) + units;
  askUntil([&] { return held <= load(team().promised); },
           [&] {
             const int64_t lacking = held - load(team().promised);
             promise(likely > lacking ? likely : lacking);
           });
}

void awaitPrivilege() {
  askUntil(mayIgnoreQuota, [] { takeQuota(heap().quota + 1); });
}

void settle() {
  const uint64_t back =
      load(team().promised) - load(team().held) + (load(team().isPrivileged) ? privilegeTaken : 0);
  if (back == 0)
    return;
  // The next privileged team searches only once, so it must find this team's units free.
  hardware::deviceFence();
  add(heap().promised, -back);
}

} // namespace storage

void __davit_count_lock(int32_t change) { storage::add(storage::team().locks, change); }

} // namespace davit::device
