// Turns the spelling of an MLIR type into Davit's type. Each spelling is parsed once.
#pragma once

#include "ir/import/Attr.h"

#include <davit/IR.h>

#include <llvm/ADT/StringSet.h>

namespace davit::importer {

struct MemRefType {
  /// A size, stride or offset that is known only at run time.
  static constexpr int64_t dynamic = INT64_MIN;

  Type element;
  bool isUnsigned = false;
  llvm::SmallVector<int64_t, 4> shape;
  /// In elements, one for each dimension. Empty if the type is contiguous.
  llvm::SmallVector<int64_t, 4> strides;
  /// How many elements after the start of its buffer the memref starts.
  int64_t offset = 0;

  bool isContiguous() const { return strides.empty(); }
};

class TypeReader {
public:
  TypeReader(Source &source, Module &module);

  /// The type of a value. After an error it is some type, never null.
  Type read(StringRef spelling);
  Type read(Attr attribute) { return read(attribute.spelling()); }
  /// A function type, in the spelling of the `llvm` dialect or the built-in one.
  Type readFunction(StringRef spelling);
  MemRefType readMemRef(StringRef spelling);

private:
  /// A type's depth and number of parts with all aliases expanded, to check them against Limits.h.
  struct Extent {
    unsigned depth = 1;
    uint64_t parts = 1;
  };

  Type readAny(StringRef spelling);
  Type parse(StringRef spelling);
  Type parseScalar(StringRef name);
  Type parseSequence(Cursor &cursor, bool isVector);
  Type parseStruct(Cursor &cursor);
  Type parseFunction(Cursor &cursor);
  Type parseBuiltinFunction(Cursor &cursor);
  void measure(Type type, StringRef spelling);

  Source &source;
  Module &module;
  llvm::DenseMap<StringRef, Type> known;
  llvm::DenseMap<detail::Word, Extent> extents;
  llvm::StringSet<> structNames;
  unsigned depth = 0;
};

} // namespace davit::importer
