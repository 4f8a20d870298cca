// What code does with its stack slots and with the addresses that it is given, through any depth of
// calls. This is no alias analysis: an address is followed through `gep` ops, calls, and slots
// that hold nothing but pointers.

#pragma once

#include "analysis/Effects.h"
#include "analysis/Summaries.h"

#include <davit/IR.h>

namespace davit {

class AddressUses {
public:
  /// Scans these ops, and the functions to which they pass an address.
  explicit AddressUses(llvm::ArrayRef<Op> code);

  /// `object` is an `alloca` or a block argument in the scanned code. Empty if nothing uses it.
  AddressUseSet of(Value object) const { return uses.lookup(object); }

private:
  Summaries<Value, AddressUseSet> uses;
};

} // namespace davit
