// The name that `associate` gives to a threadprivate variable, or to a part of one, stays with the
// copy of the thread that has reached the statement. In flang's last MLIR the two names are one
// address, which the importer makes each task ask for again.
//
// So the selector gets its address by way of an integer, which the importer does not follow.

#include "ir/import/flang/hlfir/Mends.h"

namespace davit::hlfir {
namespace {

/// Follows first operands through the ops of those names, and gives the last use on that way.
FirUse baseOf(const Hlfir &hlfir, const FirOp &op, llvm::ArrayRef<StringRef> steps) {
  FirUse use{&op, 0};
  for (const FirOp *step = hlfir.definition(use.value()); step && step->is(steps);
       step = hlfir.definition(use.value()))
    use.user = step;
  return use;
}

bool isThreadprivate(const Hlfir &hlfir, const FirOp &declaration) {
  const FirOp *memory =
      hlfir.definition(baseOf(hlfir, declaration, {"fir.convert", "fir.coordinate_of"}).value());
  return memory && memory->name == "omp.threadprivate";
}

} // namespace

void mendAssociations(Hlfir &hlfir) {
  bool hasTasks = false;
  llvm::SmallVector<FirUse> selectors;
  hlfir.walk([&](const FirOp &op) {
    hasTasks |= op.is({"omp.task", "omp.taskloop", "omp.teams"});
    if (op.name != "hlfir.declare")
      return;
    const FirUse selector = baseOf(hlfir, op, {"hlfir.designate", "fir.convert"});
    const FirOp *variable = hlfir.definition(selector.value());
    if (variable && variable->name == "hlfir.declare" && isThreadprivate(hlfir, *variable))
      selectors.push_back(selector);
  });
  if (!hasTasks)
    return;
  for (const FirUse selector : selectors) {
    const FirOp &variable = *hlfir.definition(selector.value());
    FirBuilder builder = FirBuilder::before(hlfir, *selector.user);
    const FirValue address = variable.operands[0];
    const FirValue again = builder.convert(builder.convert(address, "i64"), address.type);
    const unsigned result = selector.value().name == variable.results[0].name ? 0 : 1;
    hlfir.replace(selector, builder.repeat(variable, again)[result]);
  }
}

} // namespace davit::hlfir
