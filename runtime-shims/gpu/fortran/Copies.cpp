// Copies values, with all their allocatable components.
//
// Fortran deallocates each such component of the variable and allocates it anew. Here it keeps its
// storage if that fits the new value, since the storage may be mapped, and so not the kernel's to
// free.

#include "runtime-shims/gpu/fortran/Records.h"
#include "runtime-shims/gpu/fortran/Walk.h"

namespace davit::fortran {
namespace {

const Special *definedAssignment(const DerivedType *type, int rank) {
  const Special *scalar = type && rank == 0 ? type->find(Special::ScalarAssignment) : nullptr;
  return scalar || !type ? scalar : type->find(Special::ElementalAssignment);
}

[[gnu::noinline]] void callAssignment(const Special &subroutine, const DerivedType &type, char *to,
                                      const char *from) {
  struct Scalar {
    Descriptor descriptor;
    const DerivedType *addendum[2];
  };
  const auto describe = [&](const char *record) {
    return Scalar{{.base = const_cast<char *>(record),
                   .elementBytes = type.bytes,
                   .rank = 0,
                   .type = TypeCode::Record,
                   .hasAddendum = 1},
                  {&type}};
  };
  const Scalar left = describe(to), right = describe(from);
  subroutine.call(subroutine.takesDescriptor(0) ? static_cast<const void *>(&left) : to,
                  subroutine.takesDescriptor(1) ? static_cast<const void *>(&right) : from);
}

class RecordCopy {
public:
  RecordCopy(const DerivedType &type, char *to, const char *from, Copier::Kind kind)
      : walk(type, to, from), kind(kind) {
    copyProcedures(type, 1, to, from);
  }

  void run() {
    while (walk.advance()) {
      const Component &component = walk.component();
      if (component.genre == Component::Allocatable)
        copyAllocatable(descriptorAt(walk.address()), descriptorAt(walk.source()));
      else if (component.genre == Component::Data)
        copyValues(component.type(), component.size(), walk.address(), walk.source(),
                   component.bytes());
      else
        copyValues(nullptr, 1, walk.address(), walk.source(), component.bytes());
    }
  }

private:
  void copyProcedures(const DerivedType &type, size_t count, char *to, const char *from) const {
    for (const ProcedurePointer &pointer : type.procedurePointers)
      for (size_t i = 0, at = pointer.offset; i < count && kind != Copier::Shapes;
           ++i, at += type.bytes)
        copyBytes(to + at, from + at, sizeof(void *));
  }

  /// The declared type decides whether there is one, and the dynamic type may override it.
  const Special *assignmentFor(const DerivedType *dynamic) const {
    const Component &component = walk.component();
    return kind == Copier::Assign && definedAssignment(component.type(), component.rank)
               ? definedAssignment(dynamic, component.rank)
               : nullptr;
  }

  void copyValues(const DerivedType *type, size_t count, char *to, const char *from, size_t bytes) {
    if (const Special *defined = assignmentFor(type)) {
      for (size_t i = 0; i < count; ++i)
        callAssignment(*defined, *type, to + i * type->bytes, from + i * type->bytes);
    } else if (type && !type->isPlain()) {
      copyProcedures(*type, count, to, from);
      walk.enter(*type, count, to, from);
    } else if (kind != Copier::Shapes) {
      copyBytes(to, from, bytes);
    }
  }

  void copyAllocatable(Descriptor &to, const Descriptor &from) {
    const DerivedType *type = from.base ? typeOf(from) : nullptr;
    const bool fits = to.base && from.base && to.type == from.type &&
                      to.elementBytes == from.elementBytes && conforms(to, from) &&
                      typeOf(to) == type;
    // A defined assignment must find a new variable.
    const bool startsAnew = !fits || assignmentFor(type);
    if (!fits)
      deallocate(to);
    else if (startsAnew)
      freeComponents(to);

    char *kept = to.base;
    copyDescriptor(to, from);
    if (!from.base)
      return;
    const size_t bytes = layOut(to);
    to.base = kept ? kept : allocate(bytes);
    if (startsAnew)
      initialize(to);
    copyValues(type, to.size(), to.base, from.base, bytes);
  }

  Walk walk;
  Copier::Kind kind;
};

[[gnu::noinline]] void copyRecord(const DerivedType &type, char *to, const char *from,
                                  Copier::Kind kind) {
  RecordCopy(type, to, from, kind).run();
}

} // namespace

Copier::Copier(const Descriptor &to, const Descriptor &from, Kind kind)
    : type(elaborateTypeOf(to)), toBytes(to.elementBytes), fromBytes(from.elementBytes),
      characterBytes(to.characterBytes()), kind(kind) {}

[[gnu::noinline]] void Copier::operator()(char *to, const char *from) const {
  if (__davit_fortran_has_parts() && type) {
    if (kind == Construct)
      initializeRecord(*type, to);
    copyRecord(*type, to, from, kind);
  } else if (kind != Shapes) {
    copyBytes(to, from, toBytes < fromBytes ? toBytes : fromBytes);
    if (characterBytes)
      fillWithBlanks(to, fromBytes, toBytes, characterBytes);
  }
}

void copyElements(const Descriptor &to, const Descriptor &from, Copier::Kind kind) {
  const Copier copy(to, from, kind);
  if (copy.copiesBits() && kind != Copier::Shapes)
    return copyShallow(to, from);
  for (size_t i = 0, count = to.size(); i < count; ++i)
    copy(element(to, i), element(from, i));
}

[[gnu::noinline]] void copyShallow(const Descriptor &to, const Descriptor &from) {
  if (to.rank == from.rank && isContiguous(to) && isContiguous(from))
    return copyBytes(to.base, from.base, to.size() * to.elementBytes);
  for (size_t i = 0, count = to.size(); i < count; ++i)
    copyBytes(element(to, i), element(from, i), to.elementBytes);
}

Descriptor *duplicateDescriptor(const Descriptor &original) {
  auto *copy = allocate<Descriptor>(Descriptor::bytesFor(original.rank, true));
  copyDescriptor(*copy, original);
  return copy;
}

Descriptor *duplicate(const Descriptor &original) {
  Descriptor *copy = duplicateDescriptor(original);
  allocateElements(*copy);
  copyElements(*copy, original, Copier::Construct);
  return copy;
}

void discard(Descriptor *copy) {
  deallocate(*copy);
  release(copy);
}

/// For a private copy, which `_FortranAInitialize` has seen.
extern "C" void _FortranAInitializeClone(const Descriptor &clone, const Descriptor &original,
                                         const char *, int32_t) {
  if (original.base && original.attribute != Attribute::Pointer)
    copyElements(clone, original, Copier::Shapes);
}

} // namespace davit::fortran
