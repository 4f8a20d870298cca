// A marked module, written as LLVM IR with a short form for each kind of mark. Its function
// `void @body(ptr %cells, i64 %n)` is what the test runs.
//
//   begin NAME `TEXT` ARGUMENTS          [%result =] end NAME [TYPE][, VALUE]
//   [%result =] mark [TYPE] `TEXT` ARGUMENTS
//   %i = value TYPE                      slots ARGUMENTS
//   declarations `TEXT`                  add CELL, AMOUNT    (atomically)

#pragma once

#include "../inplace/Host.h"

#include <davit/Marks.h>

namespace test {

class Marked : public Host {
public:
  explicit Marked(llvm::StringRef source, std::string offload = "none");

  /// Checks that the marks are lowered without a message, and that none is left.
  Marked &lower();
  /// Checks that lowering fails with this in its messages, and leaves the module as it was.
  void refuse(llvm::StringRef message);
};

/// A module whose `@body` has these instructions.
std::string inBody(llvm::StringRef instructions, llvm::StringRef rest = "");

} // namespace test
