// Visits the components of records depth first, without recursion: a list of allocatable records
// may be deeper than any stack.

#pragma once

#include "runtime-shims/gpu/fortran/Types.h"

namespace davit::fortran {

/// Goes through one array of records, and beside it through a second of the same type. The caller
/// decides which components to enter:
///
///     for (Walk walk(type, record); walk.advance();)
///       if (walk.component().genre == Component::Data && walk.component().type())
///         walk.enterData();
class Walk {
public:
  Walk(const DerivedType &type, char *record, const char *source = nullptr) {
    enter(type, 1, record, source);
  }
  Walk(const Walk &) = delete;
  ~Walk() {
    while (top)
      leave();
  }

  /// Moves to the next component. False if there is none.
  bool advance();
  const Component &component() const { return top->next[-1]; }
  char *address() const { return top->record + component().offset; }
  const char *source() const { return top->source + component().offset; }

  /// Visits `count` contiguous records before the next component.
  void enter(const DerivedType &type, size_t count, char *records, const char *sources = nullptr);
  void enterData() { enter(*component().type(), component().size(), address(), source()); }
  /// Frees the block once the records that were just entered are done.
  void releaseAfterwards(void *block) { top->owned = block; }

private:
  struct Level {
    const DerivedType *type;
    const Component *next;
    char *record;
    const char *source;
    size_t recordsLeft;
    void *owned;
    Level *outer;
  };
  /// Deeper levels go on the heap.
  static constexpr size_t levelsOnStack = 3;

  void leave();

  Level first[levelsOnStack];
  Level *top = nullptr;
  size_t depth = 0;
};

} // namespace davit::fortran
