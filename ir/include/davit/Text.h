// The IR as `.dvt` text. docs/ir.md gives the grammar.

#pragma once

#include <davit/IR.h>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace davit {

/// Adds the text's ops to the module, without verifying them. After an error the module holds
/// whatever was read, and does not verify.
Diagnostics parse(Module &module, llvm::StringRef text, llvm::StringRef fileName);

struct PrintOptions {
  /// Writes each op's location, so that it survives.
  bool locations = false;
};

/// Any module can be printed. One that verifies parses back to the same IR.
void print(const Module &module, llvm::raw_ostream &os, const PrintOptions &options = {});

} // namespace davit
