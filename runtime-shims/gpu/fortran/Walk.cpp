#include "runtime-shims/gpu/fortran/Walk.h"

namespace davit::fortran {

[[gnu::noinline]] bool Walk::advance() {
  while (top) {
    if (top->recordsLeft == 0) {
      leave();
    } else if (top->next != top->type->components.end()) {
      ++top->next;
      return true;
    } else {
      --top->recordsLeft;
      top->record += top->type->bytes;
      top->source += top->type->bytes;
      top->next = top->type->components.begin();
    }
  }
  return false;
}

[[gnu::noinline]] void Walk::enter(const DerivedType &type, size_t count, char *records,
                                   const char *sources) {
  Level *level = depth < levelsOnStack ? &first[depth] : allocate<Level>();
  *level = {&type, type.components.begin(), records, sources ? sources : records, count, nullptr,
            top};
  top = level;
  ++depth;
}

void Walk::leave() {
  Level *done = top;
  top = done->outer;
  release(done->owned);
  if (--depth >= levelsOnStack)
    release(done);
}

} // namespace davit::fortran
