// Calls final subroutines in Fortran's order: that of the variable's type, then those of its
// components, and last that of its parent type, which sees the same array.

#include "runtime-shims/gpu/fortran/Records.h"

namespace davit::fortran {
namespace {

bool needsFinalization(const DerivedType *type) { return type && !type->needsNoFinalization; }

void callFinalSubroutine(const DerivedType &type, const Descriptor &records) {
  const Special *subroutine = type.find(Special::ScalarFinal + records.rank);
  subroutine = subroutine ? subroutine : type.find(Special::AssumedRankFinal);
  if (!subroutine) {
    // The argument of a final subroutine is never polymorphic, so a scalar needs no descriptor.
    const Special *elemental = type.find(Special::ElementalFinal);
    for (size_t i = 0, count = elemental ? records.size() : 0; i < count; ++i)
      elemental->call(element(records, i));
    return;
  }
  const bool takesDescriptor = subroutine->takesDescriptor(0);
  Descriptor *packed = nullptr;
  if ((subroutine->needsContiguous || !takesDescriptor) && !isContiguous(records)) {
    packed = duplicateDescriptor(records);
    allocateElements(*packed);
    copyShallow(*packed, records);
  }
  const Descriptor &argument = packed ? *packed : records;
  subroutine->call(takesDescriptor ? static_cast<const void *>(&argument) : argument.base);
  if (packed) {
    copyShallow(records, *packed);
    release(packed->base);
    release(packed);
  }
}

/// An array whose components are being finalized. These form a stack on the heap.
struct Pending {
  static Pending *create(int rank, Pending *outer) {
    auto *pending = allocate<Pending>(sizeof(Pending) + Descriptor::bytesFor(rank, true));
    pending->outer = outer;
    return pending;
  }
  static Pending *create(const Descriptor &records, Pending *outer) {
    Pending *pending = create(records.rank, outer);
    copyDescriptor(pending->records(), records);
    return pending;
  }

  Descriptor &records() { return *reinterpret_cast<Descriptor *>(this + 1); }

  /// Goes on with the records as `next`, which is their type or an ancestor of it.
  Pending *begin(const DerivedType &next) {
    type = &next;
    records().elementBytes = type->bytes;
    records().setDescription(type);
    visited = type->hasParent ? records().size() : 0;
    callFinalSubroutine(*type, records());
    return this;
  }

  /// Begins the component if it needs finalization. Returns the new top of the stack.
  Pending *visit(const Component &component, char *address) {
    if (component.genre == Component::Data && needsFinalization(component.type())) {
      Pending *inner = create(component.rank, this);
      component.describe(inner->records(), address);
      return inner->begin(*component.type());
    }
    if (component.genre != Component::Allocatable || !descriptorAt(address).base)
      return this;
    const DerivedType *dynamic = typeOf(descriptorAt(address));
    return needsFinalization(dynamic) ? create(descriptorAt(address), this)->begin(*dynamic) : this;
  }

  Pending *advance() {
    const size_t count = records().size();
    if (visited < count * type->components.descriptor.size()) {
      const Component &component = type->components.begin()[visited / count];
      return visit(component, element(records(), visited++ % count) + component.offset);
    }
    if (needsFinalization(type->parent()))
      return begin(*type->parent());
    Pending *next = outer;
    release(this);
    return next;
  }

  Pending *outer;
  const DerivedType *type;
  /// Counts the pairs of a component and an element.
  size_t visited;
};

} // namespace

[[gnu::noinline]] void finalize(const Descriptor &variable) {
  const DerivedType *type = elaborateTypeOf(variable);
  if (!needsFinalization(type))
    return;
  for (Pending *top = Pending::create(variable, nullptr)->begin(*type); top;)
    top = top->advance();
}

extern "C" void _FortranAFinalize(const Descriptor &variable, const char *, int32_t) {
  finalize(variable);
}

} // namespace davit::fortran
