// The intrinsics that pick one element of an array, or of each of its lines: `minloc`, `maxloc`,
// `findloc`, and those forms of `minval` and `maxval` that flang does not compile inline.

#include "runtime-shims/gpu/fortran/Scalars.h"

#include <float.h>

namespace davit::fortran {
namespace {

enum class Order : int8_t { Less = -1, Equal, Greater, Unordered };

template <class T> Order orderOf(T a, T b) {
  return a < b ? Order::Less : a > b ? Order::Greater : a == b ? Order::Equal : Order::Unordered;
}

bool isSingle(const Descriptor &array) {
  return array.type == TypeCode::Real4 || array.type == TypeCode::Complex4;
}

/// Compares `a[i]` with `b[j]`, as Fortran's operators do. The two may differ in type and kind.
[[gnu::noinline]] Order compare(const Descriptor &a, size_t i, const Descriptor &b, size_t j) {
  if (const int kind = a.characterBytes())
    return Order(compareStrings(element(a, i), a.elementBytes / kind, element(b, j),
                                b.elementBytes / kind, kind));
  if (isLogical(a))
    return orderOf(loadInteger(a, i) != 0, loadInteger(b, j) != 0);
  if (isIntegral(a) && isIntegral(b))
    return orderOf(loadInteger(a, i), loadInteger(b, j));
  const Number x = loadNumber(a, i), y = loadNumber(b, j);
  if (x.im != y.im)
    return Order::Unordered;
  // An integer is converted to the kind of the other operand.
  const bool rounds = (isIntegral(a) && isSingle(b)) || (isSingle(a) && isIntegral(b));
  return rounds ? orderOf(float(x.re), float(y.re)) : orderOf(x.re, y.re);
}

struct Search {
  /// The position on the line, from 1; or 0 if nothing is found.
  [[gnu::noinline]] size_t along(const Lines &lines, size_t line) const {
    size_t position = 0, best = 0;
    for (size_t step = 0; step < lines.length; ++step) {
      const size_t i = fromBack ? lines.length - 1 - step : step, index = lines.index(line, i);
      if (!isSelected(mask, index))
        continue;
      if (value && compare(array, index, *value, 0) == Order::Equal)
        return i + 1;
      if (!value && (position == 0 || isBetter(index, best))) {
        position = i + 1;
        best = index;
      }
    }
    return position;
  }

  /// Any number is better than a NaN.
  bool isBetter(size_t index, size_t best) const {
    const Order order = compare(array, index, array, best);
    return order == wanted ||
           (order == Order::Unordered && compare(array, index, array, index) == Order::Equal);
  }

  const Descriptor &array;
  const Descriptor *mask;
  /// `Less` for the minimum, `Greater` for the maximum, and `Equal` for `value`.
  Order wanted;
  bool fromBack = false;
  const Descriptor *value = nullptr;
};

void locate(Descriptor &result, const Search &search) {
  const Descriptor &array = search.array;
  allocateVector(result, array.rank);
  const size_t position = search.along(Lines(array), 0);
  size_t rest = position - 1;
  for (int i = 0; i < array.rank; ++i) {
    storeInteger(result, i, position ? rest % array[i].extent + 1 : 0);
    rest = position ? rest / array[i].extent : 0;
  }
}

void locateAlong(Descriptor &result, const Search &search, int dim) {
  const Lines lines = allocateReduced(result, search.array, dim);
  for (size_t line = 0; line < lines.count; ++line)
    storeInteger(result, line, search.along(lines, line));
}

/// The maximum of nothing is the lowest value of the type, and the minimum the highest.
void storeExtremeOfNothing(const Descriptor &result, size_t index, bool isHighest) {
  if (result.characterBytes()) {
    __builtin_memset(element(result, index), isHighest ? 0xff : 0, result.elementBytes);
  } else if (isIntegral(result)) {
    const auto highest = static_cast<__int128>(~__uint128_t() >> (129 - 8 * result.elementBytes));
    storeInteger(result, index, isHighest ? highest : ~highest);
  } else {
    const double highest = isSingle(result) ? FLT_MAX : DBL_MAX;
    storeNumber(result, index, {isHighest ? highest : -highest});
  }
}

/// Without a `dim` the result is a scalar.
void pick(Descriptor &result, const Search &search, const int32_t *dim) {
  const Descriptor &array = search.array;
  takeType(result, array);
  if (!dim)
    allocateElements(result);
  const Lines lines = dim ? allocateReduced(result, array, *dim) : Lines(array);
  for (size_t line = 0; line < lines.count; ++line) {
    if (const size_t position = search.along(lines, line))
      copyBytes(element(result, line), element(array, lines.index(line, position - 1)),
                array.elementBytes);
    else
      storeExtremeOfNothing(result, line, search.wanted == Order::Less);
  }
}

} // namespace

extern "C" {

#define DAVIT_LOCATION(Name, wanted)                                                               \
  void _FortranA##Name(Descriptor &result, const Descriptor &array, int32_t, const char *,         \
                       int32_t, const Descriptor *mask, bool back) {                               \
    locate(result, {array, mask, wanted, back});                                                   \
  }
#define DAVIT_EXTREME(Name, wanted)                                                                \
  DAVIT_LOCATION(Name##locInteger1, wanted)                                                        \
  DAVIT_LOCATION(Name##locInteger2, wanted)                                                        \
  DAVIT_LOCATION(Name##locInteger4, wanted)                                                        \
  DAVIT_LOCATION(Name##locInteger8, wanted)                                                        \
  DAVIT_LOCATION(Name##locInteger16, wanted)                                                       \
  DAVIT_LOCATION(Name##locReal4, wanted)                                                           \
  DAVIT_LOCATION(Name##locReal8, wanted)                                                           \
  DAVIT_LOCATION(Name##locCharacter, wanted)                                                       \
  void _FortranA##Name##locDim(Descriptor &result, const Descriptor &array, int32_t, int32_t dim,  \
                               const char *, int32_t, const Descriptor *mask, bool back) {         \
    locateAlong(result, {array, mask, wanted, back}, dim);                                         \
  }                                                                                                \
  void _FortranA##Name##valDim(Descriptor &result, const Descriptor &array, int32_t dim,           \
                               const char *, int32_t, const Descriptor *mask) {                    \
    pick(result, {array, mask, wanted}, &dim);                                                     \
  }                                                                                                \
  void _FortranA##Name##valCharacter(Descriptor &result, const Descriptor &array, const char *,    \
                                     int32_t, const Descriptor *mask) {                            \
    pick(result, {array, mask, wanted}, nullptr);                                                  \
  }
DAVIT_EXTREME(Min, Order::Less)
DAVIT_EXTREME(Max, Order::Greater)

void _FortranAFindloc(Descriptor &result, const Descriptor &array, const Descriptor &value, int32_t,
                      const char *, int32_t, const Descriptor *mask, bool back) {
  locate(result, {array, mask, Order::Equal, back, &value});
}

void _FortranAFindlocDim(Descriptor &result, const Descriptor &array, const Descriptor &value,
                         int32_t, int32_t dim, const char *, int32_t, const Descriptor *mask,
                         bool back) {
  locateAlong(result, {array, mask, Order::Equal, back, &value}, dim);
}

} // extern "C"
} // namespace davit::fortran
