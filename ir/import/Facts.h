// What MLIR's attributes tell the optimizer and the debugger: locations, alias types, loop hints,
// and the attributes of functions and parameters.
#pragma once

#include "ir/import/TypeReader.h"

#include <davit/Builder.h>

namespace davit::importer {

class FactReader {
public:
  FactReader(Source &source, Builder &builder, TypeReader &types)
      : source(source), builder(builder), module(builder.module()), types(types) {}

  /// The first file position inside a `loc(...)`. It has no file if there is none.
  Location location(StringRef spelling);
  /// The `alias_type` op for the access that a `#llvm.tbaa_tag` describes, made on first use. Null
  /// if the IR cannot express the tag, which leaves the access free to alias anything.
  Symbol aliasType(Attr tag);
  Attributes loopHints(Attr annotation);
  Attributes parameterAttributes(Attr dictionary);
  /// Takes those properties of a function or call that are function attributes in LLVM.
  Attributes functionAttributes(Dictionary &properties);
  /// A name for an op that the file does not name.
  Symbol freshSymbol(StringRef prefix);

  /// `parameterAttributes` leaves these out.
  llvm::ArrayRef<StringRef> untrustedAttributes;

private:
  Location parseLocation(Cursor &cursor);
  Symbol aliasNode(Attr node);
  Attribute memoryEffects(Attr effects);

  Source &source;
  Builder &builder;
  Module &module;
  TypeReader &types;
  llvm::DenseMap<StringRef, Location> locations;
  llvm::DenseMap<StringRef, Name> files;
  llvm::DenseMap<StringRef, Symbol> aliasTypes;
  unsigned nextNumber = 0;
  unsigned depth = 0;
};

} // namespace davit::importer
