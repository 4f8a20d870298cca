// Questions about an array's shape and association, where flang cannot answer them inline.

#include "runtime-shims/gpu/fortran/Types.h"

namespace davit::fortran {
namespace {

enum class LowerBounds : int32_t { Kept, Ones, Zeros };

int64_t lowerBound(const Dimension &dimension) {
  return dimension.extent == 0 ? 1 : dimension.lower;
}

/// Stores one integer of that kind for each dimension.
template <class Answer>
void answerForAll(char *result, const Descriptor &array, int kind, Answer answer) {
  for (int i = 0; i < array.rank; ++i, result += kind)
    storeInteger(result, kind, answer(array[i]));
}

} // namespace

extern "C" {

int64_t _FortranASize(const Descriptor &array, const char *, int32_t) {
  return static_cast<int64_t>(array.size());
}

int64_t _FortranASizeDim(const Descriptor &array, int32_t dim, const char *, int32_t) {
  checkDim(dim, array.rank);
  return array[dim - 1].extent;
}

int64_t _FortranALboundDim(const Descriptor &array, int32_t dim, const char *, int32_t) {
  checkDim(dim, array.rank);
  return lowerBound(array[dim - 1]);
}

void _FortranAShape(char *result, const Descriptor &array, int32_t kind, const char *, int32_t) {
  answerForAll(result, array, kind, [](const Dimension &each) { return each.extent; });
}

void _FortranALbound(char *result, const Descriptor &array, int32_t kind, const char *, int32_t) {
  answerForAll(result, array, kind, lowerBound);
}

void _FortranAUbound(char *result, const Descriptor &array, int32_t kind, const char *, int32_t) {
  answerForAll(result, array, kind,
               [](const Dimension &each) { return lowerBound(each) + each.extent - 1; });
}

bool _FortranAIsContiguous(const Descriptor &array) { return isContiguous(array); }

bool _FortranAIsAssumedSize(const Descriptor &array) {
  return array.rank > 0 && array[array.rank - 1].extent == -1;
}

/// `associated(pointer, target)`, where the target may be an absent argument.
bool _FortranAPointerIsAssociatedWith(const Descriptor &pointer, const Descriptor *target) {
  if (!target || !pointer.base)
    return pointer.base;
  if (pointer.base != target->base || pointer.rank != target->rank ||
      pointer.elementBytes != target->elementBytes || !conforms(pointer, *target))
    return false;
  for (int i = 0; i < pointer.rank; ++i)
    if (pointer[i].extent > 1 && pointer[i].byteStride != (*target)[i].byteStride)
      return false;
  return target->size() != 0 && (target->elementBytes != 0 || target->isRecord());
}

/// Makes the descriptor of an argument of assumed rank. A null `type` leaves the dynamic type.
void _FortranACopyAndUpdateDescriptor(Descriptor &to, const Descriptor &from,
                                      const DerivedType *type, int8_t attribute,
                                      LowerBounds lowerBounds) {
  copyDescriptor(to, from);
  to.attribute = Attribute(attribute);
  if (type) {
    to.elementBytes = type->bytes;
    to.setDescription(type);
  }
  for (int i = 0; i < to.rank && lowerBounds != LowerBounds::Kept; ++i)
    to[i].lower = lowerBounds == LowerBounds::Ones ? 1 : 0;
}

} // extern "C"
} // namespace davit::fortran
