// Default initialization of records, and the freeing of their allocatable components.

#include "runtime-shims/gpu/fortran/Records.h"
#include "runtime-shims/gpu/fortran/Walk.h"

namespace davit::fortran {
namespace {

void initializeProcedures(const DerivedType &type, char *records, size_t count) {
  for (const ProcedurePointer &pointer : type.procedurePointers)
    for (size_t i = 0; i < count; ++i)
      copyBytes(records + i * type.bytes + pointer.offset, &pointer.initialValue, sizeof(void *));
}

bool hasParts(const DerivedType *type) { return type && !type->needsNoDestruction; }

/// Enters a component if it is made of records that may have something to free. Returns the
/// descriptor of an allocated component, and otherwise null.
Descriptor *enterParts(Walk &walk) {
  const Component &component = walk.component();
  if (component.genre == Component::Data && hasParts(component.type()))
    walk.enterData();
  else if (component.genre == Component::Allocatable && descriptorAt(walk.address()).base)
    return &descriptorAt(walk.address());
  return nullptr;
}

} // namespace

[[gnu::noinline]] void initializeRecord(const DerivedType &type, char *record) {
  initializeProcedures(type, record, 1);
  for (Walk walk(type, record); walk.advance();) {
    const Component &component = walk.component();
    if (component.initialValue && component.genre != Component::Allocatable) {
      copyBytes(walk.address(), component.initialValue, component.bytes());
    } else if (component.genre != Component::Data) {
      component.describe(descriptorAt(walk.address()), nullptr);
    } else if (component.type() && !component.type()->needsNoInitialization) {
      initializeProcedures(*component.type(), walk.address(), component.size());
      walk.enterData();
    }
  }
}

[[gnu::noinline]] void emptyRecord(const DerivedType &type, char *record) {
  for (Walk walk(type, record); walk.advance();) {
    Descriptor *part = enterParts(walk);
    if (!part)
      continue;
    if (const DerivedType *inner = typeOf(*part); hasParts(inner)) {
      walk.enter(*inner, part->size(), part->base);
      walk.releaseAfterwards(part->base);
    } else {
      release(part->base);
    }
    part->base = nullptr;
  }
}

void initialize(const Descriptor &variable) {
  const DerivedType *type = typeOf(variable);
  if (!type || type->needsNoInitialization)
    return;
  for (size_t i = 0, count = variable.size(); i < count; ++i)
    initializeRecord(*type, element(variable, i));
}

void freeComponents(const Descriptor &variable) {
  const DerivedType *type = elaborateTypeOf(variable);
  for (size_t i = 0, count = hasParts(type) ? variable.size() : 0; i < count; ++i)
    emptyRecord(*type, element(variable, i));
}

void deallocate(Descriptor &variable) {
  freeComponents(variable);
  release(variable.base);
  variable.base = nullptr;
}

[[gnu::noinline]] bool owns(const Descriptor &variable, const char *address) {
  const DerivedType *type = elaborateTypeOf(variable);
  for (size_t i = 0, count = hasParts(type) ? variable.size() : 0; i < count; ++i) {
    for (Walk walk(*type, element(variable, i)); walk.advance();) {
      const Descriptor *part = enterParts(walk);
      if (part && size_t(address - part->base) < part->size() * part->elementBytes)
        return true;
      if (const DerivedType *inner = part ? typeOf(*part) : nullptr; hasParts(inner))
        walk.enter(*inner, part->size(), part->base);
    }
  }
  return false;
}

extern "C" {

void _FortranAInitialize(const Descriptor &variable, const char *, int32_t) {
  initialize(variable);
}

void _FortranADestroyWithoutFinalization(const Descriptor &variable) { freeComponents(variable); }

void _FortranADestroy(const Descriptor &variable) {
  finalize(variable);
  freeComponents(variable);
}

} // extern "C"
} // namespace davit::fortran
