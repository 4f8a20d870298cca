// The generated conversions between operand structs and ops, and the builder's typed methods.

#include <davit/Builder.h>

#include <llvm/ADT/STLExtras.h>

namespace davit {

#include "ir/generated/Definitions.inc"

} // namespace davit
