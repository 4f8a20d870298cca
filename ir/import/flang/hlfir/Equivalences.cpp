// flang reaches a variable of an `equivalence` through a `!fir.ptr`, and gives that type to the
// recipe for its private copies. So each copy has only the room of a pointer, whatever its size.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {

void mendEquivalences(Hlfir &hlfir) {
  for (const FirOp &recipe : hlfir.opsNamed("omp.private"))
    if (const StringRef type = recipe.property("type"); type.starts_with("!fir.ptr<"))
      hlfir.replace(type, FirType(type).data);
}

} // namespace davit::hlfir
