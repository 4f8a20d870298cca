// flang reaches a variable of an `equivalence` through a `!fir.ptr`, and gives that type to the
// recipe for its private copies. So each copy has only the room of a pointer, whatever its size.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {

void mendEquivalences(Hlfir &hlfir) {
  for (const FirOp *op : hlfir.topLevelOps())
    if (op->name == "omp.private" && op->property("type").starts_with("!fir.ptr<"))
      hlfir.replace(op->property("type"), FirType(op->property("type")).data);
}

} // namespace davit::hlfir
