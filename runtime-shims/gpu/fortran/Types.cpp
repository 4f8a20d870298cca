// Finds and reads the descriptions of derived types, and answers Fortran's questions about types.

#include "runtime-shims/gpu/fortran/Types.h"

#include "runtime-shims/FortranProvisions.h"

namespace davit::fortran {

// The device link step defines these for each program (lower/link/gpu/FortranTypes.cpp).
extern "C" {
/// The description with that number, or null after the last.
const DerivedType *__davit_fortran_type(size_t number);
/// Calls the procedure directly, so that ptxas can count its stack. False if it is unknown.
bool __davit_fortran_call(const void *procedure, const void *first, const void *second);
}

namespace {

/// A descriptor that the host has made holds the address of the host's description.
[[gnu::noinline]] const DerivedType *onDevice(const DerivedType *description) {
  for (size_t i = 0; const DerivedType *known = __davit_fortran_type(i); ++i)
    if (description == known || description == __davit_host_types()[i])
      return known;
  hardware::fail("a record has a dynamic type that the device does not know");
}

bool extends(const DerivedType *type, const DerivedType *ancestor) {
  while (type && type != ancestor)
    type = type->parent();
  return type;
}

} // namespace

const DerivedType *typeOf(const Descriptor &variable) {
  return variable.description() ? onDevice(variable.description()) : nullptr;
}

size_t Component::size() const {
  size_t count = 1;
  for (const Value *bound = bounds.begin(); bound != bounds.begin() + 2 * rank; bound += 2)
    count *= bound[1].number < bound[0].number ? 0 : bound[1].number - bound[0].number + 1;
  return count;
}

size_t Component::elementBytes() const {
  if (category == Category::Derived)
    return type() ? type()->bytes : 0;
  if (category == Category::Character)
    return characterLength.genre == Value::Deferred ? 0 : kind * characterLength.number;
  return bytesOf(category, kind);
}

size_t Component::bytes() const {
  return genre == Data ? size() * elementBytes()
                       : Descriptor::bytesFor(rank, category == Category::Derived);
}

void Component::describe(Descriptor &result, char *base) const {
  const bool isDerived = category == Category::Derived;
  result = {.base = base,
            .elementBytes = elementBytes(),
            .rank = rank,
            .type = isDerived && !type() ? TypeCode::None : codeOf(category, kind ? kind : 1),
            .attribute = genre == Allocatable ? Attribute::Allocatable : Attribute::Pointer,
            .hasAddendum = isDerived};
  result.setDescription(type());
  const Value *bound = bounds.begin();
  for (int i = 0; i < rank; ++i)
    setBounds(result[i], genre == Data ? bound[2 * i].number : 1,
              genre == Data ? bound[2 * i + 1].number : 0);
  layOut(result);
}

void Special::call(const void *first, const void *second) const {
  if (!__davit_fortran_call(procedure, first, second))
    hardware::fail("a final subroutine or a defined assignment is not on the device");
}

const Special *DerivedType::find(int role) const {
  for (const Special &special : specials)
    if (special.role == role)
      return &special;
  return nullptr;
}

extern "C" {

bool _FortranAClassIs(const Descriptor &variable, const DerivedType *type) {
  return extends(typeOf(variable), onDevice(type));
}

bool _FortranASameTypeAs(const Descriptor &a, const Descriptor &b) {
  return a.type != TypeCode::None && a.type == b.type && typeOf(a) == typeOf(b);
}

bool _FortranAExtendsTypeOf(const Descriptor &variable, const Descriptor &mold) {
  if (mold.isRecord())
    return extends(typeOf(variable), typeOf(mold));
  return mold.type == TypeCode::None || mold.type == variable.type;
}

} // extern "C"
} // namespace davit::fortran
