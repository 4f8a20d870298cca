// The start and end of a team that uses what its launch provides.

#include "runtime-shims/storage/Team.h"

namespace davit::device {

using storage::team;

void __davit_open_team(Provisions *provisions, uint64_t frameBytes) {
  if (hardware::thread() == 0) {
    team() = {};
    team().provisions = provisions;
    team().runningThreads = hardware::blockSize();
    team().mostStackDepth =
        hardware::stackDepth() + int64_t(provisions->stackBytes - frameBytes - stackMarginBytes);
  }
  hardware::alignedBarrier();
}

void __davit_close_team() {
  hardware::teamFence();
  if (storage::add(team().runningThreads, ~0U) != 1)
    return;
  hardware::teamFence();
  storage::settle();
}

Provisions *__davit_provisions() { return team().provisions; }

void __davit_check_stack() {
  if (hardware::stackDepth() > team().mostStackDepth)
    hardware::fail("recursion has filled a thread's stack; raise LIBOMPTARGET_STACK_SIZE");
}

bool __davit_is_primary() { return hardware::thread() == 0; }
void __davit_publish(void *address) { team().published = address; }
void *__davit_published() { return team().published; }

} // namespace davit::device
