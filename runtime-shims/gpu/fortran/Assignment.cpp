// The assignments that flang does not compile inline, and the copies of arguments with gaps.

#include "runtime-shims/gpu/fortran/Records.h"

namespace davit::fortran {
namespace {

struct Rules {
  /// The assignment is a statement of the program, and not the making of a temporary.
  bool isStatement = true;
  /// An allocatable variable takes the value's type, or its length.
  bool takesType = false, takesLength = true;
};

/// The lowest or the highest address of an element.
const char *boundary(const Descriptor &array, bool isHighest) {
  const char *address = array.base;
  for (int i = 0; i < array.rank; ++i)
    if ((array[i].byteStride > 0) == isHighest)
      address += (array[i].extent - 1) * array[i].byteStride;
  return address;
}

bool mayOverlap(const Descriptor &a, const Descriptor &b) {
  return a.size() > 0 && b.size() > 0 && boundary(a, false) < boundary(b, true) + b.elementBytes &&
         boundary(b, false) < boundary(a, true) + a.elementBytes;
}

bool needsNewStorage(const Descriptor &to, const Descriptor &from, Rules rules) {
  return !to.base || !conforms(to, from) ||
         (rules.takesType && (to.type != from.type || typeOf(to) != typeOf(from))) ||
         (rules.takesLength && to.characterBytes() && to.elementBytes != from.elementBytes);
}

void reallocate(Descriptor &to, const Descriptor &from, Rules rules) {
  if (!to.base && to.rank != from.rank)
    hardware::fail("a scalar is assigned to an array that is not allocated");
  deallocate(to);
  if (rules.takesType || (rules.takesLength && to.characterBytes()))
    takeType(to, from);
  for (int i = 0; i < from.rank; ++i)
    setBounds(to[i], from[i].lower, from[i].lower + from[i].extent - 1);
  allocateElements(to);
  initialize(to);
}

[[gnu::noinline]] void assign(Descriptor &to, const Descriptor &value, Rules rules) {
  // The value may lie in the variable's components, as in `list = list%next`.
  const bool isShared = to.base && (mayOverlap(to, value) || owns(to, value.base));
  Descriptor *copy = isShared ? duplicate(value) : nullptr;
  const Descriptor &from = copy ? *copy : value;

  if (rules.isStatement)
    finalize(to);
  if (to.attribute == Attribute::Allocatable && needsNewStorage(to, from, rules))
    reallocate(to, from, rules);
  if (from.rank > 0 && to.size() != from.size())
    hardware::fail("the two sides of an array assignment differ in shape");
  copyElements(to, from, rules.isStatement ? Copier::Assign : Copier::Intrinsic);
  if (copy)
    discard(copy);
}

} // namespace

extern "C" {

void _FortranAAssign(Descriptor &to, const Descriptor &from, const char *, int32_t) {
  assign(to, from, {});
}

void _FortranAAssignPolymorphic(Descriptor &to, const Descriptor &from, const char *, int32_t) {
  assign(to, from, {.takesType = true});
}

void _FortranAAssignExplicitLengthCharacter(Descriptor &to, const Descriptor &from, const char *,
                                            int32_t) {
  assign(to, from, {.takesLength = false});
}

void _FortranAAssignTemporary(Descriptor &to, const Descriptor &from, const char *, int32_t) {
  if (to.base)
    initialize(to);
  assign(to, from, {.isStatement = false, .takesType = true});
}

void _FortranACopyInAssign(Descriptor &copy, const Descriptor &actual, const char *, int32_t) {
  copyDescriptor(copy, actual);
  allocateElements(copy);
  copyShallow(copy, actual);
}

/// `actual` is null if the callee cannot have changed the copy.
void _FortranACopyOutAssign(const Descriptor *actual, Descriptor &copy, const char *, int32_t) {
  if (actual)
    copyShallow(*actual, copy);
  release(copy.base);
  copy.base = nullptr;
}

} // extern "C"
} // namespace davit::fortran
