// `allocate`, `deallocate` and `move_alloc`, for allocatable variables and for pointers.
//
// flang compiles the simplest forms to `malloc` and `free`. For the others it first sets the type
// and the bounds in the descriptor, with one call each, and then asks for the memory.

#include "runtime-shims/gpu/fortran/Records.h"

namespace davit::fortran {
namespace {

/// The values of `stat=`, which are those of flang's runtime.
enum Status : int32_t {
  Success = 0,
  NotAllocated = 11,
  AlreadyAllocated = 12,
  NoMemory = 19,
  SameVariable = 109,
  NotWhole = 110,
};

/// How a statement wants to hear of an error.
struct Report {
  Status operator()(Status status, const char *text) const {
    if (!hasStat)
      hardware::fail(text);
    if (message) {
      size_t length = 0;
      for (; text[length] && length < message->elementBytes; ++length)
        message->base[length] = text[length];
      fillWithBlanks(message->base, length, message->elementBytes, 1);
    }
    return status;
  }

  bool hasStat;
  const Descriptor *message;
};

/// An allocated variable is left as it is, for `allocateVariable` to report.
bool isFree(const Descriptor &variable) {
  return !variable.base || variable.attribute != Attribute::Allocatable;
}

void establish(Descriptor &variable, Attribute attribute, TypeCode type, size_t bytes, int rank,
               const DerivedType *description = nullptr) {
  if (attribute == Attribute::Allocatable && variable.base)
    return;
  variable = {.base = nullptr,
              .elementBytes = bytes,
              .rank = uint8_t(rank),
              .type = type,
              .attribute = attribute};
  for (int i = 0; i < rank; ++i)
    variable[i] = {1, 0, 0};
  variable.setDescription(description);
}

void establishRecords(Descriptor &variable, Attribute attribute, const DerivedType *type,
                      int rank) {
  establish(variable, attribute, TypeCode::Record, type->bytes, rank, type);
}

void establishStrings(Descriptor &variable, Attribute attribute, int64_t length, int kind,
                      int rank) {
  establish(variable, attribute, codeOf(Category::Character, kind), length > 0 ? length * kind : 0,
            rank);
}

void applyMold(Descriptor &variable, const Descriptor &mold, int rank) {
  if (!isFree(variable))
    return;
  variable.rank = rank;
  takeType(variable, mold);
  for (int i = 0; i < rank && i < mold.rank; ++i)
    variable[i] = mold[i];
}

Status allocateVariable(Descriptor &variable, const Descriptor *source, Report report) {
  if (!isFree(variable))
    return report(AlreadyAllocated, "the variable of 'allocate' is allocated already");
  if (static_cast<int64_t>(variable.elementBytes) < 0) // a string of negative length
    variable.elementBytes = 0;
  const size_t bytes = layOut(variable);
  auto *block = report.hasStat ? static_cast<char *>(device::__davit_malloc(bytes ? bytes : 1))
                               : allocate(bytes);
  if (!block)
    return report(NoMemory, "the device has no memory left for 'allocate'");
  variable.base = block;
  if (source && source->rank > 0 && !conforms(variable, *source))
    hardware::fail("the source of 'allocate' has another shape than the variable");
  if (source)
    copyElements(variable, *source, Copier::Construct);
  else
    initialize(variable);
  return Success;
}

Status deallocateVariable(Descriptor &variable, Report report) {
  if (!variable.base)
    return report(NotAllocated, "the variable of 'deallocate' is not allocated");
  if (!isContiguous(variable))
    return report(NotWhole, "the pointer of 'deallocate' does not point to a whole allocation");
  finalize(variable);
  deallocate(variable);
  return Success;
}

/// A polymorphic variable without a value has its declared type, which is null for `class(*)`.
void resetType(Descriptor &variable, const DerivedType *declared) {
  variable.type = declared ? TypeCode::Record : TypeCode::None;
  variable.setDescription(declared);
}

Status deallocatePolymorphic(Descriptor &variable, const DerivedType *declared, Report report) {
  const Status status = deallocateVariable(variable, report);
  if (status == Success)
    resetType(variable, declared);
  return status;
}

} // namespace

extern "C" {

void _FortranAAllocatableInitIntrinsicForAllocate(Descriptor &variable, int32_t category,
                                                  int32_t kind, int32_t rank, int32_t) {
  establish(variable, Attribute::Allocatable, codeOf(Category(category), kind),
            bytesOf(Category(category), kind), rank);
}

void _FortranAPointerNullifyIntrinsic(Descriptor &pointer, int32_t category, int32_t kind,
                                      int32_t rank, int32_t) {
  establish(pointer, Attribute::Pointer, codeOf(Category(category), kind),
            bytesOf(Category(category), kind), rank);
}

void _FortranAAllocatableInitCharacterForAllocate(Descriptor &variable, int64_t length,
                                                  int32_t kind, int32_t rank, int32_t) {
  establishStrings(variable, Attribute::Allocatable, length, kind, rank);
}

void _FortranAPointerNullifyCharacter(Descriptor &pointer, int64_t length, int32_t kind,
                                      int32_t rank, int32_t) {
  establishStrings(pointer, Attribute::Pointer, length, kind, rank);
}

void _FortranAAllocatableInitDerivedForAllocate(Descriptor &variable, const DerivedType *type,
                                                int32_t rank, int32_t) {
  establishRecords(variable, Attribute::Allocatable, type, rank);
}

void _FortranAPointerNullifyDerived(Descriptor &pointer, const DerivedType *type, int32_t rank,
                                    int32_t) {
  establishRecords(pointer, Attribute::Pointer, type, rank);
}

// These have one name for allocatable variables and another for pointers.
#define DAVIT_ALLOCATION(Kind)                                                                     \
  void _FortranA##Kind##SetBounds(Descriptor &variable, int32_t dimension, int64_t lower,          \
                                  int64_t upper) {                                                 \
    if (isFree(variable))                                                                          \
      setBounds(variable[dimension], lower, upper);                                                \
  }                                                                                                \
  void _FortranA##Kind##ApplyMold(Descriptor &variable, const Descriptor &mold, int32_t rank) {    \
    applyMold(variable, mold, rank);                                                               \
  }                                                                                                \
  Status _FortranA##Kind##AllocateSource(Descriptor &variable, const Descriptor &source,           \
                                         bool hasStat, const Descriptor *message, const char *,    \
                                         int32_t) {                                                \
    return allocateVariable(variable, &source, {hasStat, message});                                \
  }                                                                                                \
  Status _FortranA##Kind##Deallocate(Descriptor &variable, bool hasStat,                           \
                                     const Descriptor *message, const char *, int32_t) {           \
    return deallocateVariable(variable, {hasStat, message});                                       \
  }                                                                                                \
  Status _FortranA##Kind##DeallocatePolymorphic(Descriptor &variable, const DerivedType *declared, \
                                                bool hasStat, const Descriptor *message,           \
                                                const char *, int32_t) {                           \
    return deallocatePolymorphic(variable, declared, {hasStat, message});                          \
  }
DAVIT_ALLOCATION(Allocatable)
DAVIT_ALLOCATION(Pointer)

Status _FortranAAllocatableAllocate(Descriptor &variable, void *, bool hasStat,
                                    const Descriptor *message, const char *, int32_t, void *) {
  return allocateVariable(variable, nullptr, {hasStat, message});
}

Status _FortranAPointerAllocate(Descriptor &pointer, bool hasStat, const Descriptor *message,
                                const char *, int32_t, void *) {
  return allocateVariable(pointer, nullptr, {hasStat, message});
}

/// `declared` is null unless `from` is polymorphic and has a declared type.
Status _FortranAMoveAlloc(Descriptor &to, Descriptor &from, const DerivedType *declared,
                          bool hasStat, const Descriptor *message, const char *, int32_t) {
  if (from.base && from.base == to.base)
    return Report{hasStat, message}(SameVariable, "'move_alloc' is given one variable twice");
  finalize(to);
  deallocate(to);
  if (!from.base)
    return Success;
  copyDescriptor(to, from);
  from.base = nullptr;
  if (declared)
    resetType(from, declared);
  return Success;
}

} // extern "C"
} // namespace davit::fortran
