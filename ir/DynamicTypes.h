// Recognizes flang's polymorphic variables and type descriptions, for the importer and for offload.

#pragma once

#include <davit/IR.h>

namespace davit {

/// Whether the map is of Fortran's polymorphic records, whose type is known only at run time. Its
/// type is then `{[0 x ptr]}`, and its first bounds count the bytes of an element.
inline bool hasDynamicType(MapInfoOp map) {
  const Type type = map.type(), array = type.member(0);
  return type.is(Type::Struct) && type.size() == 1 && array.is(Type::Array) && array.size() == 0 &&
         array.element().is(Type::Pointer);
}

/// Whether the symbol is flang's run-time description of a derived type.
inline bool isTypeDescription(llvm::StringRef name) { return name.contains("EXdtX"); }

/// Whether the symbol is a description's table of the procedures that the language calls by itself:
/// final subroutines, and defined assignment, input and output.
inline bool isTableOfSpecials(llvm::StringRef name) { return name.contains("EXsX"); }

/// Whether the symbol is one of a description's tables of procedures: the type-bound ones, the
/// special ones such as final subroutines, or the defaults of procedure pointers.
inline bool isBindingTable(llvm::StringRef name) {
  return name.contains("EXvX") || isTableOfSpecials(name) || name.contains("EXpX");
}

} // namespace davit
