// The part of the GPU runtime that provides memory. The device link step adds it after
// optimization, once it has read from the calls of these functions what each kernel needs.

#pragma once

#include "runtime-shims/Plan.h"

#include <stddef.h>

namespace davit::device {

/// Where a stack that starts in a buffer and overflows into the heap has got to. Zero when empty.
struct StackTop {
  size_t bufferUsed;
  void *heapBlock;
};

extern "C" {

// Every thread of a kernel that calls any function below calls these, first and last.
void __davit_open_team(Provisions *provisions, uint64_t frameBytes);
void __davit_close_team();

Provisions *__davit_provisions();
/// Stops the kernel if the thread's stack has no room for one more level of recursion.
void __davit_check_stack();

// The heap. These wait while other teams hold the room that they need.

/// Stops the kernel if the block does not fit even then.
void *__davit_allocate(size_t bytes);
/// The same for a variable, of which a thread has one at a time.
void *__davit_allocate_variable(size_t bytes);
/// Returns null if the block does not fit.
void *__davit_malloc(size_t bytes);
/// Also takes null, and blocks that the compiler has moved to a stack or to team-shared memory.
void __davit_free(void *block);
/// Notes that the team has taken (1) or released (-1) a lock that other teams may wait for.
void __davit_count_lock(int32_t change);

// Stacks. Popping a block pops all that came after it. A block of no bytes serves as a mark.

// Team-level code's. A frame's size is a constant, and a function pushes it once.
void *__davit_push_team_frame(size_t bytes);
void *__davit_push_team_array(size_t bytes);
void __davit_pop_team_stack(void *block);

// Thread 0's, for the variables that it shows to its team.
bool __davit_is_primary();
void *__davit_push_primary_frame(size_t bytes);
void __davit_pop_primary_stack(void *block);
/// Thread 0 shows an address, which the others get after a barrier.
void __davit_publish(void *address);
void *__davit_published();

// One call's, for its arrays that are sized at run time. Popping null pops all.
void *__davit_push_array(StackTop *top, char *buffer, size_t bufferBytes, size_t bytes);
void __davit_pop_arrays(StackTop *top, char *buffer, size_t bufferBytes, void *block);

} // extern "C"
} // namespace davit::device
