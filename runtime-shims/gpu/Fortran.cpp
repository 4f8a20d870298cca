// The parts of flang's runtime that ordinary statements in a kernel still call after optimization:
// array assignment, copies of arguments with gaps, a few intrinsics, and stopping. Input and output
// are not among them.

#include "runtime-shims/gpu/State.h"

namespace davit::device {
namespace {

/// ISO_Fortran_binding's `CFI_cdesc_t`, as flang lays it out.
struct Descriptor {
  struct Dimension {
    int64_t lower;
    int64_t extent;
    int64_t byteStride;
  };
  static constexpr int maxRank = 15;

  char *base;
  size_t elementBytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
  Dimension dimensions[maxRank]; ///< Only `rank` of them exist.

  bool isAllocatable() const { return attribute == 2; }
  bool isDerived() const { return type == 42; }

  size_t size() const {
    size_t count = 1;
    for (int i = 0; i < rank; ++i)
      count *= dimensions[i].extent;
    return count;
  }

  /// The element at `index` in array element order. For a scalar, the scalar at any index.
  char *element(size_t index) const {
    char *address = base;
    for (int i = 0; i < rank; index /= dimensions[i++].extent)
      address += static_cast<int64_t>(index % dimensions[i].extent) * dimensions[i].byteStride;
    return address;
  }

  /// The lowest or the highest address of an element.
  char *boundary(bool isHighest) const {
    char *address = base;
    for (int i = 0; i < rank; ++i)
      if ((dimensions[i].byteStride > 0) == isHighest)
        address += (dimensions[i].extent - 1) * dimensions[i].byteStride;
    return address;
  }
};

bool haveOneShape(const Descriptor &to, const Descriptor &from) {
  for (int i = 0; i < from.rank; ++i)
    if (to.dimensions[i].extent != from.dimensions[i].extent)
      return false;
  return true;
}

bool mayOverlap(const Descriptor &a, const Descriptor &b) {
  return a.boundary(false) < b.boundary(true) + b.elementBytes &&
         b.boundary(false) < a.boundary(true) + a.elementBytes;
}

/// The elements of `array`, side by side in new heap memory.
char *pack(const Descriptor &array) {
  size_t bytes = array.elementBytes;
  auto *packed = static_cast<char *>(__davit_allocate(array.size() * bytes));
  for (size_t i = 0, count = array.size(); i < count; ++i)
    __builtin_memcpy(packed + i * bytes, array.element(i), bytes);
  return packed;
}

void describePacked(Descriptor &to, const Descriptor &from) {
  to.base = pack(from);
  auto stride = static_cast<int64_t>(from.elementBytes);
  for (int i = 0; i < from.rank; stride *= from.dimensions[i++].extent)
    to.dimensions[i] = {from.dimensions[i].lower, from.dimensions[i].extent, stride};
}

void reallocate(Descriptor &to, const Descriptor &from) {
  char *old = to.base;
  describePacked(to, from);
  hardware::release(old);
}

void assign(Descriptor &to, const Descriptor &from) {
  size_t bytes = to.elementBytes;
  if (to.isDerived() || bytes != from.elementBytes)
    hardware::fail("a GPU cannot assign derived types or strings of unequal length through "
                   "descriptors; assign their parts");
  if (!to.base || !haveOneShape(to, from)) {
    if (!to.isAllocatable() || to.rank != from.rank)
      hardware::fail("the two sides of an array assignment differ in shape");
    reallocate(to, from);
    return;
  }
  char *packed = to.size() > 0 && mayOverlap(to, from) ? pack(from) : nullptr;
  for (size_t i = 0, count = to.size(); i < count; ++i)
    __builtin_memcpy(to.element(i), packed ? packed + (from.rank ? i * bytes : 0) : from.element(i),
                     bytes);
  hardware::release(packed);
}

extern "C" {
double fmod(double, double), frexp(double, int *), ldexp(double, int);
}

double modulo(double a, double p) {
  double rest = fmod(a, p);
  return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;
}

double scale(double x, int64_t exponent) {
  constexpr int limit = 1 << 16; // beyond the range of any double
  return ldexp(x, exponent > limit ? limit : exponent < -limit ? -limit : int(exponent));
}

/// Scaled by the largest element, so that no square overflows.
template <class Real> Real norm2(const Descriptor &array) {
  auto at = [&](size_t i) { return double(*reinterpret_cast<const Real *>(array.element(i))); };
  double largest = 0, sum = 0;
  for (size_t i = 0, count = array.size(); i < count; ++i)
    largest = __builtin_fmax(largest, __builtin_fabs(at(i)));
  for (size_t i = 0, count = array.size(); i < count; ++i) {
    double part = largest > 0 && __builtin_isfinite(largest) ? at(i) / largest : at(i);
    sum += part * part;
  }
  return Real((largest > 0 ? largest : 1) * __builtin_sqrt(sum));
}

/// The 1-based position of the first or last index below `count` that matches; 0 if none does.
template <class Test> size_t findPosition(size_t count, bool fromBack, Test matches) {
  for (size_t i = 0; i < count; ++i)
    if (size_t at = fromBack ? count - 1 - i : i; matches(at))
      return at + 1;
  return 0;
}

bool contains(const char *set, size_t size, char character) {
  return findPosition(size, false, [&](size_t at) { return set[at] == character; });
}

int32_t exponentOf(double x) {
  int exponent = 0;
  frexp(x, &exponent);
  return __builtin_isfinite(x) ? exponent : INT32_MAX;
}

} // namespace

extern "C" {

void _FortranAAssign(Descriptor *to, const Descriptor *from, const char *, int32_t) {
  assign(*to, *from);
}

void _FortranAAssignTemporary(Descriptor *to, const Descriptor *from, const char *, int32_t) {
  assign(*to, *from);
}

bool _FortranAIsContiguous(const Descriptor *array) {
  auto stride = static_cast<int64_t>(array->elementBytes);
  for (int i = 0; i < array->rank; stride *= array->dimensions[i++].extent)
    if (array->dimensions[i].extent != 1 && array->dimensions[i].byteStride != stride)
      return array->size() == 0;
  return true;
}

void _FortranACopyInAssign(Descriptor *copy, const Descriptor *actual, const char *, int32_t) {
  __builtin_memcpy(copy, actual, __builtin_offsetof(Descriptor, dimensions));
  copy->extra = 0; // no addendum
  describePacked(*copy, *actual);
}

/// `actual` is null if the callee cannot have changed the copy.
void _FortranACopyOutAssign(const Descriptor *actual, Descriptor *copy, const char *, int32_t) {
  for (size_t i = 0, count = actual ? actual->size() : 0; i < count; ++i)
    __builtin_memcpy(actual->element(i), copy->element(i), copy->elementBytes);
  hardware::release(copy->base);
  copy->base = nullptr;
}

size_t _FortranAIndex1(const char *text, size_t size, const char *part, size_t length, bool back) {
  return findPosition(length > size ? 0 : size - length + 1, back, [&](size_t at) {
    return !findPosition(length, false, [&](size_t i) { return text[at + i] != part[i]; });
  });
}

size_t _FortranAScan1(const char *text, size_t size, const char *set, size_t length, bool back) {
  return findPosition(size, back, [&](size_t at) { return contains(set, length, text[at]); });
}

size_t _FortranAVerify1(const char *text, size_t size, const char *set, size_t length, bool back) {
  return findPosition(size, back, [&](size_t at) { return !contains(set, length, text[at]); });
}

/// `associated(pointer, target)`, where the target may be an absent argument.
bool _FortranAPointerIsAssociatedWith(const Descriptor *pointer, const Descriptor *target) {
  if (!target || !pointer->base)
    return pointer->base;
  if (pointer->base != target->base || pointer->rank != target->rank ||
      pointer->elementBytes != target->elementBytes || !haveOneShape(*pointer, *target))
    return false;
  for (int i = 0; i < target->rank; ++i)
    if (target->dimensions[i].extent > 1 &&
        target->dimensions[i].byteStride != pointer->dimensions[i].byteStride)
      return false;
  return target->size() * target->elementBytes != 0;
}

#define DAVIT_REAL_INTRINSICS(kind, Real)                                                          \
  Real _FortranAModReal##kind(Real a, Real p, const char *, int32_t) { return Real(fmod(a, p)); }  \
  Real _FortranAModuloReal##kind(Real a, Real p, const char *, int32_t) {                          \
    return Real(modulo(a, p));                                                                     \
  }                                                                                                \
  Real _FortranAScale##kind(Real x, int64_t exponent) { return Real(scale(x, exponent)); }         \
  Real _FortranANorm2_##kind(const Descriptor *x, const char *, int32_t, int32_t) {                \
    return norm2<Real>(*x);                                                                        \
  }                                                                                                \
  int32_t _FortranAExponent##kind##_4(Real x) { return exponentOf(x); }

DAVIT_REAL_INTRINSICS(4, float)
DAVIT_REAL_INTRINSICS(8, double)

void _FortranAStopStatement(int32_t, bool, bool) { hardware::fail("the kernel executed STOP"); }
void _FortranAStopStatementText(const char *, size_t, bool, bool) {
  hardware::fail("the kernel executed STOP");
}
void _FortranAReportFatalUserError(const char *message, const char *, int32_t) {
  hardware::fail(message);
}

} // extern "C"
} // namespace davit::device
