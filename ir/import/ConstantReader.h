// Turns MLIR's value attributes into constants. The caller gives the type, because the attribute's
// own may differ: `dense<0> : vector<4xi8>` can initialize an array.
#pragma once

#include "ir/import/Attr.h"

#include <davit/IR.h>

namespace davit::importer {

class ConstantReader {
public:
  ConstantReader(Source &source, Module &module);

  /// After an error the result is poison of that type, never null.
  Constant read(Attr value, Type type);

  /// The shortest constant with these elements: zero, bytes or an aggregate.
  Constant aggregate(Type type, llvm::ArrayRef<Constant> elements);
  /// Charges `count` elements to the file's memory budget. Fails at `at` if that is spent.
  bool afford(uint64_t count, StringRef at);

private:
  /// The numbers of a `dense<...>`, which repeat if it is a splat.
  struct Numbers {
    StringRef spelling;
    Type type;
    llvm::SmallVector<Constant, 2> list{};
    bool isSplat = false;
    size_t next = 0;
  };

  Constant parse(Attr value, Type type);
  Constant number(StringRef literal, Type type);
  Constant integer(StringRef literal, Type type);
  Constant floating(StringRef literal, Type type);
  Constant fromBits(const llvm::APInt &bits, Type type);
  Constant dense(StringRef spelling, Type type);
  void readHexadecimal(StringRef digits, Numbers &numbers);
  void readLiterals(Cursor &cursor, Numbers &numbers);
  Constant fill(Type type, Numbers &numbers);
  Constant mismatch(StringRef at, Type type);

  Source &source;
  Module &module;
  llvm::DenseMap<std::pair<StringRef, detail::Word>, Constant> scalars;
  uint64_t elementsLeft;
};

} // namespace davit::importer
