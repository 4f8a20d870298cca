// Stacks that start in a buffer, and overflow into the heap with one block for each push. They need
// no lock, since one thread at a time uses each.

#include "runtime-shims/storage/Team.h"

namespace davit::device {
namespace {

using storage::StackLink;
using storage::team;

struct Stack {
  StackTop &top;
  char *buffer;
  size_t bufferBytes;

  void *push(size_t bytes) const {
    if (bytes == 0) // It takes nothing, so the stack can be returned to it more than once.
      return top.heapBlock ? top.heapBlock : buffer + top.bufferUsed;
    const size_t room = bufferBytes - top.bufferUsed;
    const size_t taken = __builtin_align_up(bytes, blockAlignment) + hardware::gapBytes;
    if (top.heapBlock || bytes > room || taken > room)
      return pushOnHeap(bytes);
    char *block = buffer + top.bufferUsed;
    hardware::forbid(block, room);
    hardware::allow(block, bytes);
    top.bufferUsed += taken;
    return block;
  }

  void *pushOnHeap(size_t bytes) const {
    auto *block = static_cast<StackLink *>(
        __davit_allocate(__builtin_elementwise_add_sat(bytes, sizeof(StackLink))));
    block->below = top.heapBlock;
    top.heapBlock = block;
    return block + 1;
  }

  void pop(const void *last) const {
    while (auto *block = static_cast<StackLink *>(top.heapBlock)) {
      if (block == last)
        return;
      top.heapBlock = block->below;
      __davit_free(block);
      if (block + 1 == last)
        return;
    }
    top.bufferUsed = last ? static_cast<const char *>(last) - buffer : 0;
    hardware::forbid(buffer + top.bufferUsed, bufferBytes - top.bufferUsed);
  }
};

template <StackTop storage::Team::*Top> Stack stackOfTeam() {
  struct alignas(blockAlignment) Buffer {
    char bytes[fastStackBytes];
  };
  return {team().*Top, teamShared<Buffer>().bytes, fastStackBytes};
}

Stack teamStack() { return stackOfTeam<&storage::Team::teamStack>(); }
Stack primaryStack() { return stackOfTeam<&storage::Team::primaryStack>(); }

} // namespace

void *__davit_push_team_frame(size_t bytes) { return teamStack().push(bytes); }
void *__davit_push_team_array(size_t bytes) { return teamStack().push(bytes); }
void __davit_pop_team_stack(void *block) { teamStack().pop(block); }

void *__davit_push_primary_frame(size_t bytes) { return primaryStack().push(bytes); }
void __davit_pop_primary_stack(void *block) { primaryStack().pop(block); }

void *__davit_push_array(StackTop *top, char *buffer, size_t bufferBytes, size_t bytes) {
  return Stack{*top, buffer, bufferBytes}.push(bytes);
}

void __davit_pop_arrays(StackTop *top, char *buffer, size_t bufferBytes, void *block) {
  Stack{*top, buffer, bufferBytes}.pop(block);
}

} // namespace davit::device
