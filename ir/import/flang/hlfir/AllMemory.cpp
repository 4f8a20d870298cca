// flang does not know the reserved name `omp_all_memory`. Without `implicit none` it takes the name
// for a new variable, so a task that should wait for all others waits for none.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {

void refuseAllMemory(Hlfir &hlfir, Diagnostics &diagnostics) {
  for (const FirVariable &variable : hlfir.variables()) {
    const FirOp &declaration = *variable.declarations[0];
    if (!declaration.property("uniq_name").ends_with("Eomp_all_memory"))
      continue;
    for (const FirUse use : hlfir.uses(declaration))
      if (use.user->has("depend_kinds"))
        diagnostics.error(hlfir.place(*use.user),
                          "flang 22 takes 'omp_all_memory' for an ordinary variable; put a "
                          "'taskwait' before the task and another after it");
  }
}

} // namespace davit::hlfir
