// One op in MLIR's generic form, split into its parts:
//
//   %r = "name"(%a, %b)[^next] <{properties}> ({region}) {attributes} : (types) -> type loc(...)
//
// Regions are stepped over and kept as text, so the op's type and location, which follow them, are
// known before its body is read.
#pragma once

#include "ir/import/Attr.h"

namespace davit::importer {

struct GenericOp {
  /// `%name:count` among the results, or `%name#index` among the operands.
  struct ValueName {
    StringRef name;
    uint64_t number;
  };

  explicit GenericOp(Source &source) : source(source), properties(source) {}

  /// Replaces this op by the one at the cursor, and returns its text.
  StringRef read(Cursor &cursor);
  /// Fails at the first property that was not taken. Attributes of other dialects are ignored.
  void rejectUnread();
  void fail(const Twine &message) const { source.fail(name, message); }

  Source &source;
  StringRef name;
  llvm::SmallVector<ValueName, 2> results;
  llvm::SmallVector<ValueName, 8> operands;
  llvm::SmallVector<StringRef, 2> successors;
  /// The properties, followed by the discardable attributes.
  Dictionary properties;
  size_t propertyCount = 0;
  llvm::SmallVector<StringRef, 2> regions;
  llvm::SmallVector<StringRef, 8> operandTypes;
  llvm::SmallVector<StringRef, 2> resultTypes;
  /// What stands inside `loc(...)`; empty if there is none.
  StringRef location;
};

/// Reads a whole file: defines its aliases, and visits each outermost op together with its text.
void readFile(Source &source, llvm::function_ref<void(const GenericOp &, StringRef)> visit);

/// `%name: type`, in the label of a block.
struct BlockArgument {
  StringRef name;
  StringRef type;
};

/// Reads `^name(arguments):` and gives the name.
StringRef readBlockLabel(Cursor &cursor, llvm::SmallVectorImpl<BlockArgument> &arguments);

/// The arguments of a region's entry block.
llvm::SmallVector<BlockArgument> entryArguments(Source &source, StringRef region);

/// Reads `(types) -> types`.
void readSignature(Cursor &cursor, llvm::SmallVectorImpl<StringRef> &inputs,
                   llvm::SmallVectorImpl<StringRef> &results);

/// Reads a trailing `loc(...)`, if there is one, and gives what stands inside.
StringRef readTrailingLocation(Cursor &cursor);

} // namespace davit::importer
